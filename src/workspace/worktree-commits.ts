// The commits that would be lost with a worktree and its branch. Stashes and other branches belong to the repository, and stay.
import { git, shownPath, splitNul, textOf } from './git.ts';
import { commitOf } from './repository.ts';
import { hasRepository } from './submodules.ts';

const MAX_SQUASH_CANDIDATES = 100;

/** Each as its short id and subject, newest first. */
export async function commitsOnlyIn(root: string, branch: string | undefined): Promise<string[]> {
  const tip = branch && (await commitOf({ root }, `refs/heads/${branch}`));
  // A pushed copy of the branch is not a merge.
  const elsewhere = branch
    ? [`--exclude=${branch}`, '--branches', `--exclude=*/${branch}`, '--remotes']
    : ['--branches', '--remotes'];
  const detached = await listCommits(root, ['HEAD', '--glob=refs/worktree', ...(await detachedTips(root))]);
  if (!tip) return detached;
  const own = await linesOf(git(['rev-list', '--boundary', tip, '--not', ...elsewhere, '--'], { cwd: root }));
  const starts = own.flatMap((line) => (line.startsWith('-') ? line.slice(1) : []));
  if (!own.length || (await wasSquashed(root, tip, starts, elsewhere))) return detached;
  return [...detached, ...(await listCommits(root, [tip], elsewhere))];
}

/** A submodule's clone goes with the worktree, so its branches and stashes count unless the project's copy has them too. */
export async function submoduleCommitsOnlyIn(root: string, original: string | undefined): Promise<string[]> {
  const stashes = await linesOf(git(['stash', 'list', '--format=%H'], { cwd: root }));
  const commits = await listCommits(root, ['--all', ...stashes, ...(await detachedTips(root))], ['--remotes']);
  if (!commits.length || !original || !hasRepository(original)) return commits;
  const input = commits.map((commit) => `${commit.split(' ')[0]}\n`).join('');
  const found = await linesOf(git(['cat-file', '--batch-check=%(objecttype)'], { cwd: original, input }));
  return commits.filter((_, at) => found[at] !== 'commit');
}

function listCommits(cwd: string, tips: string[], elsewhere = ['--branches', '--remotes', '--tags']) {
  const format = ['--oneline', '--abbrev=10', '--ignore-missing'];
  return linesOf(git(['rev-list', ...format, ...tips, '--not', ...elsewhere, '--'], { cwd }));
}

/** Commits that were made on a detached HEAD, which then moved on. Only this checkout's own log still leads to them. */
async function detachedTips(cwd: string): Promise<string[]> {
  const log = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'];
  const entries = await linesOf(git(log, { cwd, allow: [128] }));
  const made = new Set(entries.flatMap((entry) => entry.match(/^(\w+) (?!checkout:|reset:)\S/)?.[1] ?? []));
  const left = entries.flatMap((entry) => entry.match(/^\w+ checkout: moving from (\w{40,}) /)?.[1] ?? []);
  const onBranches = new Set(
    await linesOf(git(['rev-list', '--walk-reflogs', '--branches', '--'], { cwd, allow: [128, 129] })),
  );
  // One that a branch has had was dropped on purpose, as by a rebase.
  return left.filter((commit) => made.has(commit) && !onBranches.has(commit));
}

/** Whether one commit `elsewhere` makes the very change that `tip` has made since `starts`. */
async function wasSquashed(cwd: string, tip: string, starts: string[], elsewhere: string[]): Promise<boolean> {
  const ask = (args: string[], input?: Buffer | string) => git(args, { cwd, input });
  const [start, second] = starts.length ? await linesOf(ask(['merge-base', '--independent', ...starts])) : [];
  if (!start || second) return false;
  const [file] = splitNul(await ask(['diff-tree', '-r', '-z', '--name-only', start, tip]));
  if (!file) return false;
  const touching = ['--full-history', '--no-merges', ...elsewhere, `^${tip}`, '--', `:(literal)${shownPath(file)}`];
  const candidates = await ask(['rev-list', `--max-count=${MAX_SQUASH_CANDIDATES}`, ...touching]);
  const patchIds = async (commits: Buffer | string) => {
    const input = await ask(['diff-tree', '--stdin', '-p', '--full-index'], commits);
    // Before 2.39, git answers 129: it cannot tell patches apart by their white space.
    const lines = await linesOf(git(['patch-id', '--verbatim'], { cwd, input, allow: [129] }));
    return lines.map((line) => line.split(' ')[0]);
  };
  const [whole] = await patchIds(`${tip} ${start}\n`);
  return !!whole && (await patchIds(candidates)).includes(whole);
}

async function linesOf(output: Promise<Buffer>): Promise<string[]> {
  return (await textOf(output)).split('\n').filter(Boolean);
}
