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
/** Matches the reflog entry of an ordinary commit, which only records files that were already in the checkout. */
const PLAIN_COMMIT = /^commit( \(amend\))?:/;
/** The reflog entry of a move to or from a commit with the same files, on which a merge's check runs. */
export const PREPARE_MERGE = 'afterturn: prepare a merge';

/** Returns nothing on a branch that has no commit yet. */
export async function headOf(options: RunOptions): Promise<GitHead | undefined> {
  const asked = git(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD', '--'], { ...options, allow: [128] });
  const [commit = '', ref = ''] = (await textOf(asked)).split('\n');
  return /^[0-9a-f]+$/.test(commit) ? { commit, branch: ref.match(/^refs\/heads\/(.+)/)?.[1] } : undefined;
}

/** Describes how HEAD moved, for example "from main to other". Returns nothing if it only gained ordinary commits. */
export async function describeMove(repository: Repository, from?: GitHead, to?: GitHead): Promise<string | undefined> {
  if (!from || !to || from.commit === to.commit || (await onlyCommitted(repository, from, to))) return undefined;
  const nameOf = ({ branch, commit }: GitHead) => (from.branch !== to.branch && branch) || commit.slice(0, 8);
  return `from ${nameOf(from)} to ${nameOf(to)}`;
}

/** Like `describeMove`, but ignores a move within one branch. */
export async function describeSwitch(repository: Repository, from?: GitHead, to?: GitHead) {
  return from?.branch && from.branch === to?.branch ? undefined : describeMove(repository, from, to);
}

/** Whether HEAD moved only by ordinary commits. Without a reflog, a pull looks the same, so this is false. */
async function onlyCommitted({ root }: Repository, from: GitHead, to: GitHead): Promise<boolean> {
  const args = ['log', '-g', '--no-show-signature', `-n${MAX_REFLOG_ENTRIES}`, '--format=%H %gs', 'HEAD', '--'];
  const lines = (await textOf(git(args, { cwd: root, allow: [128] }))).split('\n');
  // The reflog is newest first, so each entry moved HEAD away from the commit of the entry after it.
  const entries = lines.map((line) => ({ commit: line.split(' ', 1)[0], action: line.slice(to.commit.length + 1) }));
  const newest = entries.findIndex(({ commit }) => commit === to.commit);
  let leadsToTarget = false;
  for (const [at, { commit, action }] of entries.entries()) {
    if (at > newest && commit === from.commit) return leadsToTarget;
    const changesNoFile = PLAIN_COMMIT.test(action) || action === PREPARE_MERGE || commit === entries[at + 1]?.commit;
    leadsToTarget = (leadsToTarget || commit === to.commit) && changesNoFile;
  }
  return false;
}
