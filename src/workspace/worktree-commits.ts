// Finds the commits that would be lost if a worktree and its branch were deleted. Stashes and other branches belong to
// the repository, so they are not at risk.
import { git, shownPath, splitNul, textOf } from './git.ts';
import { commitOf } from './repository.ts';
import { hasRepository } from './submodules.ts';

const MAX_SQUASH_CANDIDATES = 100;

/** Returns each commit as its short id and subject, newest first. */
export async function commitsOnlyIn(root: string, branch: string | undefined): Promise<string[]> {
  const tip = branch && (await commitOf({ root }, `refs/heads/${branch}`));
  // A pushed copy of the branch is excluded, because it does not mean that the work was merged.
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

/**
 * A submodule's clone is deleted with the worktree, so its branches and stashes count unless the project's copy has
 * them too.
 */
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

/**
 * Finds commits that were made on a detached HEAD and then left behind. Only this checkout's reflog still reaches them.
 */
async function detachedTips(cwd: string): Promise<string[]> {
  const log = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'];
  const entries = await linesOf(git(log, { cwd, allow: [128] }));
  const made = new Set(entries.flatMap((entry) => entry.match(/^(\w+) (?!checkout:|reset:)\S/)?.[1] ?? []));
  const left = entries.flatMap((entry) => entry.match(/^\w+ checkout: moving from (\w{40,}) /)?.[1] ?? []);
  const onBranches = new Set(
    await linesOf(git(['rev-list', '--walk-reflogs', '--branches', '--'], { cwd, allow: [128, 129] })),
  );
  // A commit that was once on a branch was dropped on purpose, for example by a rebase.
  return left.filter((commit) => made.has(commit) && !onBranches.has(commit));
}

/** Whether a single commit in `elsewhere` makes exactly the change that `tip` has made since `starts`. */
async function wasSquashed(cwd: string, tip: string, starts: string[], elsewhere: string[]): Promise<boolean> {
  const run = (args: string[], input?: Buffer | string) => git(args, { cwd, input });
  const [start, second] = starts.length ? await linesOf(run(['merge-base', '--independent', ...starts])) : [];
  if (!start || second) return false;
  const [file] = splitNul(await run(['diff-tree', '-r', '-z', '--name-only', start, tip]));
  if (!file) return false;
  const touching = ['--full-history', '--no-merges', ...elsewhere, `^${tip}`, '--', `:(literal)${shownPath(file)}`];
  const candidates = await run(['rev-list', `--max-count=${MAX_SQUASH_CANDIDATES}`, ...touching]);
  const patchIds = async (commits: Buffer | string) => {
    const input = await run(['diff-tree', '--stdin', '-p', '--full-index'], commits);
    // Git before 2.39 has no `--verbatim` and exits with 129. The branch then counts as not squashed.
    const lines = await linesOf(git(['patch-id', '--verbatim'], { cwd, input, allow: [129] }));
    return lines.map((line) => line.split(' ')[0]);
  };
  const [whole] = await patchIds(`${tip} ${start}\n`);
  return !!whole && (await patchIds(candidates)).includes(whole);
}

async function linesOf(output: Promise<Buffer>): Promise<string[]> {
  return (await textOf(output)).split('\n').filter(Boolean);
}
