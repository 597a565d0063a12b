// A thread's own worktree, from its making to its removal.
import { existsSync, mkdirSync, realpathSync } from 'node:fs';
import path from 'node:path';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Worktree } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Work, WorktreeContents } from '../../protocol/removal.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import { isInside } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { quoted } from '../../system/shell.ts';
import { withNotice } from '../../thread/backfill.ts';
import { type NewThread, newThread } from '../../thread/state.ts';
import { Serial } from '../../workspace/git.ts';
import { commitOf, currentBranch, findRepository, lookUp, type Repository } from '../../workspace/repository.ts';
import {
  addWorktree,
  branchFor,
  type Checkout,
  followRenames,
  PROJECT_FILE,
  projectSetup,
  removeWorktree,
} from '../../workspace/worktree.ts';
import { gitFolderOf } from '../../workspace/worktree-links.ts';
import { workIn } from '../../workspace/worktree-work.ts';
import { withCleanup } from '../cleanups.ts';
import type { Daemon } from '../daemon.ts';
import { requireGitTrust } from './git-trust.ts';

type Wishes = Pick<Input<'createThread'>, 'branch' | 'base' | 'setup' | 'group'>;

/** What the user asked for when deleting the thread. */
export interface Retirement {
  cwd: string;
  worktree: Worktree;
  wish: Input<'deleteThread'>['worktree'];
  version?: string;
}

const MAX_LISTED_OF_KIND = 100;
const MAX_NAMED = 5;
const SUBMODULE_ADVICE = 'Run `git submodule update --init --recursive` in the worktree to fetch what is missing.';
/** The most pressing comes first. */
const REASONS: Record<Work['kind'], string> = {
  uncommitted: 'uncommitted changes',
  overlooked: 'files whose changes git is told to overlook',
  worktree: 'another worktree inside it',
  repository: 'another repository inside it',
  operation: 'an unfinished rebase or merge',
  commit: 'commits that no other branch has',
  ignored: 'ignored files that exist only there',
};

const ownerOf = (threadId: string) => `worktree/${threadId}`;

/** Git can trip over a worktree that another git has half made. A repeated call must also find the first one's thread. */
const changing = new Serial();

export function createInWorktree(daemon: Daemon, thread: NewThread, wishes: Wishes): Promise<void> {
  const { engine, store, paths, workspaces } = daemon;
  return changing.run(async () => {
    if (engine.ledger.state(thread.id)) return;
    const repository = await findRepository({ cwd: thread.cwd });
    await requireGitTrust(store, repository, thread.cwd, 'checkout');
    const project = store.getMeta(`worktree:${thread.cwd}`) ?? thread.cwd;
    const command = await setupCommand(daemon, repository, wishes.setup);
    const baseCommit = await commitOf(repository, wishes.base ?? 'HEAD');
    if (!baseCommit)
      throw new AfterturnError('invalid_input', `There is no branch or commit "${wishes.base}" to start from.`);
    const short = thread.id.slice(0, 8);
    mkdirSync(paths.worktrees, { recursive: true, mode: 0o700 });
    const home = realpathSync.native(paths.worktrees);
    const name = existsSync(path.join(home, short)) ? thread.id : short;
    const root = path.join(home, name, path.basename(repository.root));
    if (existsSync(root)) throw new AfterturnError('invalid_input', `${root} is taken. Give the thread another id.`);
    const worktree: Worktree = {
      project,
      root,
      branch: wishes.branch ?? branchFor(thread.title ?? '', name),
      base: wishes.base ? await branchNamed(repository, wishes.base) : await currentBranch(repository),
      baseCommit,
      group: wishes.group,
      setup: command ? { command, status: 'running' } : undefined,
    };
    const { branch } = worktree;
    // Checked first, so that undoing a failed creation never takes a branch that was there before.
    if (await commitOf(repository, `refs/heads/${branch}`))
      throw new AfterturnError('git_failed', `A branch named "${branch}" already exists. Choose another name.`);
    const cwd = path.join(root, path.relative(repository.root, thread.cwd));
    const created = { commonFolder: repository.commonFolder, root, branch, tip: baseCommit, cwd };
    await withCleanup(daemon, { kind: 'thread', threadId: thread.id, created }, async () => {
      const problems = await addWorktree(repository, worktree, { [OWNER_VARIABLE]: ownerOf(thread.id) });
      // The base may not have the folder.
      mkdirSync(cwd, { recursive: true });
      store.setMeta(`worktree:${cwd}`, project);
      if (command) workspaces.setups.expect(thread.id);
      if (engine.ledger.state(thread.id)) return undoCreation(daemon, thread.id, created);
      const state = newThread({ ...thread, cwd, worktree }, Date.now());
      const notice = `${problems.slice(0, MAX_NAMED).join(' ')} ${SUBMODULE_ADVICE}`;
      engine.adopt(problems.length ? { ...state, head: withNotice(state.head, notice) } : state);
    });
    if (command) workspaces.setups.start(thread.id, command, worktree);
  });
}

/** Nothing for a name like `HEAD~2`, which would mean another commit later. */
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

/** Giving the repository's own command approves it, for as long as its text stays the same. */
async function setupCommand(
  { store }: Daemon,
  repository: Repository,
  given: Wishes['setup'],
): Promise<string | undefined> {
  if (given === false) return undefined;
  const own = await projectSetup(repository);
  const key = `setup:${repository.commonFolder}` as const;
  if (given && given === own) store.setMeta(key, own);
  if (given || !own || store.getMeta(key) === own) return given ?? own;
  const file = path.join(repository.root, PROJECT_FILE);
  const message = `${file} asks to run this in each new worktree: ${own}\nGive that command as \`setup\` to approve it, or \`false\` to go without.`;
  throw new AfterturnError('setup_unapproved', message, [{ path: file, what: own }]);
}

export async function undoCreation({ store }: Daemon, threadId: string, created: Checkout & { cwd: string }) {
  // Git outlives a daemon that is killed, and would go on writing.
  await new ProcessTree(ownerOf(threadId)).end();
  await removeWorktree(created);
  store.setMeta(`worktree:${created.cwd}`, undefined);
}

/** What deleting the thread would do to its worktree. With a `checkout`, it can be removed. */
export async function inspectWorktree(
  { workspaces, paths }: Daemon,
  threadId: string,
  worktree: Worktree,
): Promise<{ contents: WorktreeContents; checkout?: Checkout }> {
  const { root, branch, createdBranch = branch } = worktree;
  const stays = (reason: string) => ({ contents: { root, branch, work: [], unlisted: 0, reason } });
  if (workspaces.notes.isInUse(root, path.sep, threadId)) return stays('Another thread works in it.');
  if (!existsSync(root)) return stays('Its folder is gone, so the branch was left alone.');
  if (!existsSync(gitFolderOf(root) ?? root)) return stays(`Its repository is no longer in ${worktree.project}.`);
  // A daemon on a backup must not take the original's worktrees.
  if (!existsSync(paths.worktrees) || !isInside(realpathSync.native(paths.worktrees), root))
    return stays('It is outside the data folder.');
  try {
    const { gitFolder, commonFolder, root: top } = await findRepository({ cwd: root });
    if (top !== root || gitFolder === commonFolder) return stays('It is no longer a worktree of the project.');
    if (existsSync(path.join(gitFolder, 'locked')))
      return stays(`It is locked. Unlock it with \`git worktree unlock ${quoted(root)}\` in the project.`);
    const original = await findRepository({ cwd: worktree.project }).catch(() => undefined);
    const own = await followRenames(root, createdBranch);
    const tip = own && (await commitOf({ root }, `refs/heads/${own}`));
    const { work, version } = await workIn({ root, gitFolder, branch: own, original: original?.root });
    const listed = Object.keys(REASONS).flatMap((kind) =>
      work.filter((each) => each.kind === kind).slice(0, MAX_LISTED_OF_KIND),
    );
    const found = { work: listed, unlisted: work.length - listed.length, version, reason: reasonFor(listed) };
    return { contents: { root, branch: own ?? branch, ...found }, checkout: { commonFolder, root, branch: own, tip } };
  } catch (error) {
    return stays(messageOf(error));
  }
}

function reasonFor(work: Work[]): string | undefined {
  const kind = work[0]?.kind;
  if (kind !== 'ignored') return kind && `It has ${REASONS[kind]}.`;
  const names = work.slice(0, MAX_NAMED).map(({ name }) => name);
  return `It has ${REASONS[kind]}: ${names.join(', ')}${work.length > MAX_NAMED ? ' and more' : ''}.`;
}

/** After its thread is deleted. Says why, if it stays. */
export async function retireWorktree(
  daemon: Daemon,
  threadId: string,
  { cwd, worktree, wish, version }: Retirement,
): Promise<Output<'deleteThread'>> {
  const { root, branch } = worktree;
  const kept = (reason: string) => ({ keptWorktree: { root, branch, work: [], unlisted: 0, reason } });
  if (wish === 'keep') return kept('That was asked for.');
  await programsEnded(daemon, threadId);
  return changing.run(async () => {
    const { contents, checkout } = await inspectWorktree(daemon, threadId, worktree);
    const { reason } = contents;
    if (reason && (!checkout || wish !== 'discard')) return { keptWorktree: { ...contents, reason } };
    if (reason && version && version !== contents.version)
      return { keptWorktree: { ...contents, reason: `Its work changed after it was shown. ${reason}` } };
    try {
      if (checkout) await withCleanup(daemon, { kind: 'worktree', checkout }, () => removeWorktree(checkout));
      daemon.store.setMeta(`worktree:${cwd}`, undefined);
      return {};
    } catch (error) {
      return kept(messageOf(error));
    }
  });
}

/** The thread's agent and terminal have been told to end, and could write into the worktree until they have. */
async function programsEnded({ terminals, engine }: Daemon, threadId: string): Promise<void> {
  await terminals.close(threadId);
  const { runner } = engine.ledger.cursor;
  if (runner) await new ProcessTree(`${runner.instance}/${threadId}`).end();
}
