// Finds the commits that would be lost if a worktree and its branch were deleted. Stashes and other branches belong to
// the repository, so they are not at risk.
import type { RemovedWorktree, Worktree } from '../protocol/git.ts';
import { git, linesOf } from './git.ts';
import { hasSamePatches } from './merge/merged.ts';
import { changedPaths } from './merge/trial.ts';
import { commitOf, lookUp } from './repository.ts';
import { hasRepository } from './submodules.ts';

/** Returns each commit as its short id and subject, newest first. */
export async function commitsOnlyIn(root: string, branch: string | undefined, known?: string): Promise<string[]> {
  const tip = branch && (await commitOf({ root }, `refs/heads/${branch}`));
  // A pushed copy of the branch is excluded, because it does not mean that the work was merged.
  const elsewhere = branch
    ? [`--exclude=${branch}`, '--branches', `--exclude=*/${branch}`, '--remotes']
    : ['--branches', '--remotes'];
  if (known && (await commitOf({ root }, known))) elsewhere.push(known);
  const detached = await listCommits(root, ['HEAD', '--glob=refs/worktree', ...(await detachedTips(root))]);
  if (!tip) return detached;
  const own = await linesOf(git(['rev-list', '--boundary', tip, '--not', ...elsewhere, '--'], { cwd: root }));
  const starts = own.flatMap((line) => (line.startsWith('-') ? line.slice(1) : []));
  if (!own.length || (await wasRewritten(root, tip, starts, elsewhere))) return detached;
  return [...detached, ...(await listCommits(root, [tip], elsewhere))];
}

/** A submodule is deleted with the worktree, so its commits count unless the project's copy has them too. */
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

/** Finds commits that were made on a detached HEAD and left behind. Only this checkout's reflog has them. */
async function detachedTips(cwd: string): Promise<string[]> {
  const log = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'];
  const entries = await linesOf(git(log, { cwd, allow: [128] }));
  const made = new Set(entries.flatMap((entry) => entry.match(/^(\w+) (?!checkout:|reset:)\S/)?.[1] ?? []));
  const left = entries.flatMap((entry) => entry.match(/^\w+ checkout: moving from (\w{40,}) /)?.[1] ?? []);
  const tips = left.filter((commit) => made.has(commit));
  if (!tips.length) return [];
  const onBranches = new Set(
    await linesOf(git(['rev-list', '--walk-reflogs', '--branches', '--'], { cwd, allow: [128, 129] })),
  );
  // A commit that was once on a branch was dropped on purpose, for example by a rebase.
  return tips.filter((commit) => !onBranches.has(commit));
}

/** Whether `elsewhere` has the change that `tip` has made since `starts`, after a squash or a rebase. */
async function wasRewritten(cwd: string, tip: string, starts: string[], elsewhere: string[]): Promise<boolean> {
  const run = (args: string[]) => git(args, { cwd });
  const [start, second] = starts.length ? await linesOf(run(['merge-base', '--independent', ...starts])) : [];
  if (!start || second) return false;
  const paths = await changedPaths(run, start, tip);
  return paths.length > 0 && hasSamePatches(cwd, { tip, start, paths }, elsewhere);
}

/** The worktree's last commit, and two commits whose difference is its own change, even once the base has that change. */
export async function changeOf({ root, base, baseCommit }: Worktree): Promise<RemovedWorktree> {
  const commit = (await commitOf({ root }, 'HEAD')) ?? baseCommit;
  const baseTip = base && (await commitOf({ root }, base));
  const point = baseTip && (await lookUp({ root }, 'merge-base', commit, baseTip));
  if (point !== commit || !baseCommit) return { commit, from: point || baseCommit, to: commit };
  // Merging may have moved the branch to the base's commit, which has the work of other branches too.
  const log = ['log', '--walk-reflogs', '--no-show-signature', '--format=%H %gs', 'HEAD', '--'];
  const entries = await linesOf(git(log, { cwd: root, allow: [128] }));
  const to = entries.map((entry) => entry.match(/^(\w+) (commit|cherry-pick|revert)\b/)?.[1]).find(Boolean) ?? commit;
  const merges = ['rev-list', '--first-parent', '--merges', '--parents', '-n1', `${baseCommit}..${to}`, '--'];
  const [lastUpdate] = await linesOf(git(merges, { cwd: root, allow: [128] }));
  return { commit, from: lastUpdate?.split(' ')[2] ?? baseCommit, to };
}
