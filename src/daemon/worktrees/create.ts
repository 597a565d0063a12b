// Makes a thread in a worktree of its own.
import { existsSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { type NewThread, newThread } from '../../thread/state.ts';
import { commitOf, currentBranch, findRepository, lookUp, type Repository } from '../../workspace/repository.ts';
import { addWorktree, branchFor } from '../../workspace/worktree.ts';
import { approvedCommand } from '../commands/approval.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { claimWorktree, makeWorktreeFolder } from './folder.ts';
import type { Parts } from './parts.ts';
import { changing, ownerOf, undoCreation } from './removal.ts';

type Options = Pick<Input<'createThread'>, 'branch' | 'base' | 'setup' | 'group'>;

const MAX_NAMED_SUBMODULES = 5;
const SUBMODULE_ADVICE = 'Run `git submodule update --init --recursive` in the worktree to fetch what is missing.';

export function createInWorktree(parts: Parts, thread: NewThread, options: Options): Promise<void> {
  const { engine, store, setups } = parts;
  return changing(async () => {
    if (engine.find(thread.id)) return;
    const repository = await findRepository({ cwd: thread.cwd });
    await requireGitTrust(store, repository, thread.cwd, 'checkout');
    const project = store.getMeta(`worktree:${thread.cwd}`) ?? thread.cwd;
    const { command, checkScripts } = await approvedCommand(store, repository, 'setup', options.setup);
    const baseCommit = await commitOf(repository, options.base ?? 'HEAD');
    if (!baseCommit)
      throw new AfterturnError('invalid_input', `There is no branch or commit "${options.base}" to start from.`);
    const short = thread.id.slice(0, 8);
    const home = makeWorktreeFolder(parts);
    const name = existsSync(path.join(home, short)) ? thread.id : short;
    const root = path.join(home, name, path.basename(repository.root).replace(/\s+/g, '-'));
    if (existsSync(root)) throw new AfterturnError('invalid_input', `${root} is taken. Give the thread another id.`);
    const worktree: Worktree = {
      project,
      root,
      branch: options.branch ?? branchFor(thread.title ?? '', name),
      base: options.base ? await branchNamed(repository, options.base) : await currentBranch(repository),
      baseCommit,
      group: options.group,
      setup: command ? { command, status: 'running' } : undefined,
    };
    const { branch } = worktree;
    // This is checked first, so that undoing a failed creation never deletes a branch that already existed.
    if (await commitOf(repository, `refs/heads/${branch}`))
      throw new AfterturnError('git_failed', `A branch named "${branch}" already exists. Choose another name.`);
    const cwd = path.join(root, path.relative(repository.root, thread.cwd));
    const created = { commonFolder: repository.commonFolder, root, branch, tip: baseCommit, cwd };
    await parts.cleanups.around({ kind: 'thread', threadId: thread.id, created }, async () => {
      claimWorktree(parts, root);
      const problems = await addWorktree(repository, worktree, { [OWNER_VARIABLE]: ownerOf(thread.id) });
      checkScripts?.(root);
      // The base commit may not have this folder.
      mkdirSync(cwd, { recursive: true });
      store.setMeta(`worktree:${cwd}`, project);
      if (command) setups.expect(thread.id);
      if (engine.find(thread.id)) return undoCreation(parts, thread.id, created);
      const state = newThread({ ...thread, cwd, worktree }, Date.now());
      const text = `${problems.slice(0, MAX_NAMED_SUBMODULES).join(' ')} ${SUBMODULE_ADVICE}`;
      const notice = { id: 'submodules', kind: 'notice', level: 'warning', status: 'completed', text } as const;
      engine.adopt(problems.length ? { ...state, head: { ...state.head, notices: [notice] } } : state);
    });
    if (command) setups.start(thread.id, command, worktree);
  });
}

/** Returns nothing for a name like `HEAD~2`, which would mean another commit later. */
async function branchNamed(repository: Repository, name: string): Promise<string | undefined> {
  const ref = await lookUp(
    repository,
    'rev-parse',
    '--quiet',
    '--verify',
    '--symbolic-full-name',
    '--end-of-options',
    name,
  );
  return ref?.match(/^refs\/(?:heads|remotes)\/(.+)/)?.[1];
}
