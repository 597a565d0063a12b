// Makes a thread in a worktree of its own.
import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { isPreparing } from '../../thread/checkout.ts';
import { type NewThread, newThread } from '../../thread/state.ts';
import { commitOf, currentBranch, findRepository, lookUp, type Repository } from '../../workspace/repository.ts';
import { addWorktree, branchFor } from '../../workspace/worktree.ts';
import { type Start, startOnBranch, startOnPullRequest } from '../../workspace/worktree-start.ts';
import { approvedCommand } from '../commands/approval.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import { claimWorktree, makeWorktreeFolder } from './folder.ts';
import { holdsFork, recordProject } from './forks.ts';
import type { Parts } from './parts.ts';
import { preparationOf } from './readiness.ts';
import { changing, ownerOf, undoCreation } from './removal.ts';

type Options = Pick<Input<'createThread'>, 'branch' | 'base' | 'setup' | 'group' | 'onBranch' | 'pullRequest'>;

const FORK_NOTICE =
  "This worktree holds a fork's code. It does not share the project's trust, and got neither its setup command nor its ignored files.";
const MAX_NAMED_SUBMODULES = 5;
const SUBMODULE_ADVICE = 'Run `git submodule update --init --recursive` in the worktree to fetch what is missing.';

export async function createInWorktree(parts: Parts, thread: NewThread, options: Options): Promise<void> {
  const { engine, store, setups } = parts;
  if (engine.find(thread.id)) return;
  const repository = await findRepository({ cwd: thread.cwd });
  await requireGitTrust(store, repository, thread.cwd, 'checkout');
  // This can wait for a remote, so it comes before the queue that all worktrees share.
  const start = await startOf(parts, repository, thread.cwd, options);
  const isFromFork = start.isFromFork || holdsFork(store, repository.root) || undefined;
  return changing(async () => {
    if (engine.find(thread.id)) return;
    const project = store.getMeta(`worktree:${thread.cwd}`) ?? thread.cwd;
    // The project's command would run a fork's code, such as its install scripts, so there only a typed one runs.
    const { command, checkScripts } = isFromFork
      ? { command: options.setup || undefined, checkScripts: undefined }
      : await approvedCommand(store, repository, 'setup', options.setup);
    const short = thread.id.slice(0, 8);
    const home = makeWorktreeFolder(parts);
    const isTaken = (name: string) =>
      existsSync(path.join(home, name)) || parts.workspaces.notes.isInUse(path.join(home, name), path.sep, thread.id);
    const name = isTaken(short) ? thread.id : short;
    const root = path.join(home, name, path.basename(repository.root).replace(/\s+/g, '-'));
    if (existsSync(root)) throw new AfterturnError('invalid_input', `${root} is taken. Give the thread another id.`);
    const branch = start.branch ?? options.branch ?? branchFor(start.label ?? thread.title ?? '', name);
    const makesBranch = !start.branch || Boolean(start.upstream);
    // This is checked first, so that undoing a failed creation never deletes a branch that already existed.
    if (makesBranch && (await commitOf(repository, `refs/heads/${branch}`)))
      throw new AfterturnError(
        'git_failed',
        `A branch named "${branch}" already exists. Choose another name, or start the thread on that branch.`,
      );
    const { base, baseCommit } = start;
    const place: Worktree = {
      project,
      root,
      branch,
      base,
      baseCommit,
      startCommit: start.commit === baseCommit ? undefined : start.commit,
      keepsBranch: start.branch ? true : undefined,
      isFromFork,
      group: options.group,
    };
    const cwd = path.join(root, path.relative(repository.root, thread.cwd));
    const made = makesBranch ? { branch, tip: start.commit } : undefined;
    const created = { commonFolder: repository.commonFolder, root, cwd, ...made };
    await parts.cleanups.around({ kind: 'thread', threadId: thread.id, created }, async () => {
      claimWorktree(parts, root);
      const env = { [OWNER_VARIABLE]: ownerOf(thread.id) };
      const problems = await addWorktree(repository, { ...place, start: made?.tip, upstream: start.upstream }, env);
      checkScripts?.(root);
      makeFolderIn(root, cwd);
      const worktree = {
        ...place,
        ...(await preparationOf({ project: repository.root, worktree: root, cwd }, command)),
      };
      if (engine.find(thread.id)) return undoCreation(parts, thread.id, created);
      recordProject(store, cwd, worktree);
      if (isPreparing(worktree)) setups.expect(thread.id);
      const state = newThread({ ...thread, cwd, worktree }, Date.now());
      const notices = Object.entries({
        branch: start.notice,
        fork: isFromFork && FORK_NOTICE,
        submodules: problems.length && `${problems.slice(0, MAX_NAMED_SUBMODULES).join(' ')} ${SUBMODULE_ADVICE}`,
      }).flatMap(([id, text]) =>
        text ? ({ id, kind: 'notice', level: 'warning', status: 'completed', text } as const) : [],
      );
      engine.adopt(notices.length ? { ...state, head: { ...state.head, notices } } : state);
      setups.start(thread.id, command, worktree);
    });
  });
}

/** The commit may not have the folder, or may have a link in its place that leads out of the worktree. */
function makeFolderIn(root: string, cwd: string): void {
  for (let folder = cwd; folder !== root; folder = path.dirname(folder))
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory() === false)
      throw new AfterturnError(
        'invalid_input',
        `${path.relative(root, folder)} is not a folder in that commit. Start from the top of the project.`,
      );
  mkdirSync(cwd, { recursive: true });
}

async function startOf({ store }: Parts, repository: Repository, cwd: string, options: Options) {
  const { onBranch, pullRequest, branch } = options;
  if ([onBranch, pullRequest, branch].filter(Boolean).length > 1)
    throw new AfterturnError('invalid_input', 'Choose one of a new branch, an existing branch and a pull request.');
  const given = await commitOf(repository, options.base ?? 'HEAD');
  if (!given)
    throw new AfterturnError('invalid_input', `There is no branch or commit "${options.base}" to start from.`);
  const connect = () => requireGitTrust(store, repository, cwd, 'push');
  if (pullRequest) await connect();
  const start: Start = pullRequest
    ? await startOnPullRequest(repository, pullRequest)
    : onBranch
      ? await startOnBranch(repository, onBranch, connect)
      : { commit: given, base: await currentBranch(repository) };
  const base = options.base ? await branchNamed(repository, options.base) : start.base;
  if (!onBranch && !pullRequest) return { ...start, base, baseCommit: given };
  const baseTip = options.base ? given : base && (await commitOf(repository, base));
  const point = baseTip && (await lookUp(repository, 'merge-base', start.commit, baseTip));
  return { ...start, base, baseCommit: point || start.commit };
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
