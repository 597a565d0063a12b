// Where a checkout's HEAD is, and whether it has moved in a way that changes files.
import { git, textOf } from './git.ts';
import type { RunOptions } from './program.ts';
import type { Repository } from './repository.ts';

export interface GitHead {
  commit: string;
  /** Absent when HEAD is detached. */
  branch?: string;
}

const MAX_REFLOG_ENTRIES = 1000;
/** These record files that were in the checkout already. */
const PLAIN_COMMIT = /^commit( \(amend\))?:/;

/** Absent on a branch that has no commit yet. */
export async function headOf(options: RunOptions): Promise<GitHead | undefined> {
  const asked = git(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--'], { ...options, allow: [128] });
  const [commit = '', ref = ''] = (await textOf(asked)).split('\n');
  return /^[0-9a-f]+$/.test(commit) ? { commit, branch: ref.match(/^refs\/heads\/(.+)/)?.[1] } : undefined;
}

/** For example "from main to other". Absent if HEAD has gained only ordinary commits, on whichever branch. */
export async function describeMove(repository: Repository, from?: GitHead, to?: GitHead): Promise<string | undefined> {
  if (!from || !to || from.commit === to.commit || (await onlyCommitted(repository, from, to))) return undefined;
  const nameOf = ({ branch, commit }: GitHead) => (from.branch !== to.branch && branch) || commit.slice(0, 8);
  return `from ${nameOf(from)} to ${nameOf(to)}`;
}

/** The same, but only for a move to another branch. */
export async function describeSwitch(repository: Repository, from?: GitHead, to?: GitHead) {
  return from?.branch && from.branch === to?.branch ? undefined : describeMove(repository, from, to);
}

/** Only the reflog can tell a commit from a pull. Without one, the answer is no. */
async function onlyCommitted({ root }: Repository, from: GitHead, to: GitHead): Promise<boolean> {
  const args = ['log', '-g', '--no-show-signature', `-n${MAX_REFLOG_ENTRIES}`, '--format=%H %gs', 'HEAD', '--'];
  const lines = (await textOf(git(args, { cwd: root, allow: [128] }))).split('\n');
  // Newest first, so each entry moved HEAD from the commit of the next.
  const entries = lines.map((line) => ({ commit: line.split(' ', 1)[0], action: line.slice(to.commit.length + 1) }));
  const newest = entries.findIndex(({ commit }) => commit === to.commit);
  let leadsToTarget = false;
  for (const [at, { commit, action }] of entries.entries()) {
    if (at > newest && commit === from.commit) return leadsToTarget;
    const changesNoFile = PLAIN_COMMIT.test(action) || commit === entries[at + 1]?.commit;
    leadsToTarget = (leadsToTarget || commit === to.commit) && changesNoFile;
  }
  return false;
}
