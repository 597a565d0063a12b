// Tells whether a branch's commits are in its base, also after a squash or a rebase gave them other ids.
import { git, linesOf, shownPath } from '../git.ts';
import { lookUp, type Repository } from '../repository.ts';
import { findBase, localBase } from './base.ts';
import { changedPaths, type GitRun } from './trial.ts';

const MAX_CANDIDATES = 100;
const MAX_PATHS = 50;

/**
 * Whether merging `tip` would bring nothing new to the base of this name, or to the local branch that goes with it.
 * A branch without commits of its own counts as merged. Uncommitted work is not looked at. It runs none of the
 * repository's programs.
 */
export async function isMerged(repository: Pick<Repository, 'root'>, tip: string, baseName: string): Promise<boolean> {
  const base = await findBase(repository, baseName);
  const local = base && (await localBase(repository, base));
  for (const baseTip of new Set([base?.tip, local?.tip])) {
    if (baseTip && (await isContained(repository.root, tip, baseTip))) return true;
  }
  return false;
}

export async function isContained(root: string, tip: string, baseTip: string): Promise<boolean> {
  const start = await lookUp({ root }, 'merge-base', tip, baseTip);
  if (!start || start === baseTip) return start === tip;
  if (start === tip) return true;
  const run: GitRun = (args) => git(args, { cwd: root });
  const [own, theirs] = await Promise.all([changedPaths(run, start, tip), changedPaths(run, tip, baseTip)]);
  if (!own.length) return false;
  const differing = new Set(theirs);
  if (!own.some((file) => differing.has(file))) return true;
  // The base has changed those files again since, or never got them.
  return hasSamePatches(root, { tip, start, paths: own }, [baseTip]);
}

/** Whether the commits in `elsewhere` hold the branch's change since `start`, as one commit or commit by commit. */
export async function hasSamePatches(
  cwd: string,
  { tip, start, paths }: { tip: string; start: string; paths: string[] },
  elsewhere: string[],
): Promise<boolean> {
  const run = (args: string[], input?: Buffer | string) => git(args, { cwd, input });
  const patchIds = async (commits: Buffer | string) => {
    const input = await run(['diff-tree', '--stdin', '-p', '--full-index'], commits);
    // Git before 2.39 has no `--verbatim` and exits with 129. Without it, a change of indentation would go unseen.
    const lines = await linesOf(git(['patch-id', '--verbatim'], { cwd, input, allow: [129] }));
    return lines.map((line) => line.split(' ')[0] as string);
  };
  const pathspecs = paths.slice(0, MAX_PATHS).map((file) => `:(literal)${shownPath(file)}`);
  const touching = ['--full-history', '--no-merges', ...elsewhere, `^${tip}`, '--', ...pathspecs];
  const candidates = await linesOf(run(['rev-list', ...touching]));
  if (!candidates.length) return false;
  // The oldest are closest to where the branch began, and the newest to a merge that just happened.
  const nearest = new Set([...candidates.slice(0, MAX_CANDIDATES), ...candidates.slice(-MAX_CANDIDATES)]);
  const found = await patchIds(`${[...nearest].join('\n')}\n`);
  const [whole] = await patchIds(`${tip} ${start}\n`);
  if (whole && found.includes(whole)) return true;

  const commits = await linesOf(run(['rev-list', '--parents', `${start}..${tip}`, '--']));
  // A merge commit can hold changes that no patch shows.
  if (commits.length > found.length || commits.some((line) => line.split(' ').length > 2)) return false;
  const own = await patchIds(`${commits.join('\n')}\n`);
  const count = (ids: string[], id: string) => ids.filter((each) => each === id).length;
  return own.length > 0 && own.every((id) => count(found, id) >= count(own, id));
}
