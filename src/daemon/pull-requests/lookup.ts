// Asks a forge about some threads' pull requests, and records the answers. Call these inside the host's queue.
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { isOpen, WORST_FIRST } from '../../protocol/pull-request-state.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { firstChars } from '../../protocol/text.ts';
import type { Comment, Numbered, Status } from '../../workspace/forge/forge.ts';
import { commitOf } from '../../workspace/repository.ts';
import type { Branch } from './branches.ts';
import type { Host } from './hosts.ts';
import { readNotes, updateNotes, writeComments } from './notes.ts';
import type { Parts } from './parts.ts';

/** Resolving a comment does not change the pull request's version, so comments are also read again at times. */
const COMMENTS_MAX_AGE_MS = 30 * 60_000;

/** A laptop that is offline for a moment is no news. */
export const FAILURES_BEFORE_PROBLEM = 3;

/** The pull request to look up, by the id of its thread. */
export type Wanted = Map<string, Numbered>;

export async function findPullRequests({ forge }: Host, branches: Map<string, Branch>): Promise<Wanted> {
  const proposals = [...branches].flatMap(([threadId, { targets, source, name, repository }]) =>
    targets.map((path) => ({ threadId, repository, path, source: source.path, branch: name })),
  );
  const answers = await forge.find(proposals);
  const wanted: Wanted = new Map();
  for (const [at, { threadId, repository, path }] of proposals.entries()) {
    const found = answers[at] ?? [];
    const open = found.find(isOpen);
    if (open && !wanted.has(threadId)) wanted.set(threadId, { path, number: open.number });
    if (open || !found.length || answers.some((all, i) => proposals[i]?.threadId === threadId && all.some(isOpen)))
      continue;
    // A closed one can be from an earlier branch of the same name.
    const head = await commitOf(repository, 'HEAD').catch(() => undefined);
    const closed = found.find(({ headCommit }) => headCommit === head);
    if (closed) wanted.set(threadId, { path, number: closed.number });
  }
  return wanted;
}

interface Options {
  /** The user asks, and sees the answer. All comments are read, whatever that costs. */
  byUser?: boolean;
}

/** Returns the cost of the statuses alone, and the threads whose record is complete and current. */
export async function lookUpPullRequests(parts: Parts, host: Host, wanted: Wanted, { byUser }: Options = {}) {
  const { engine } = parts;
  // When points are short, the comments that were read longest ago go first.
  const readAt = (threadId: string) => (engine.find(threadId) && readNotes(parts, threadId).commentsRead?.at) || 0;
  const longestFirst = [...wanted]
    .map(([id, pull]) => ({ pull, at: readAt(id) }))
    .sort((one, other) => one.at - other.at);
  const pulls = [...new Map(longestFirst.map(({ pull }) => [keyOf(pull), pull])).values()];
  const spentBefore = host.pace.spent;
  const statuses = await host.forge.statuses(pulls);
  const outcome = { cost: host.pace.spent - spentBefore, hasChanged: false, current: [] as string[] };

  for (const [at, pull] of pulls.entries()) {
    const status = statuses[at];
    const threadIds = [...wanted].flatMap(([id, own]) => (keyOf(own) === keyOf(pull) && engine.find(id) ? id : []));
    if (!status) {
      noteProblem(parts, threadIds, `${host.api.host} does not show it to the account that is signed in.`);
      continue;
    }
    const isStale = byUser || threadIds.some((threadId) => needsComments(parts, threadId, status));
    const { comments, problem } = isStale ? await readComments(host, pull, byUser) : {};
    for (const [index, threadId] of threadIds.filter((id) => engine.find(id)).entries()) {
      const before = engine.state(threadId).head.pullRequest;
      const pullRequest = { ...summarize(status, comments, before), problem };
      // Threads that share a pull request notify once between them.
      engine.act(threadId, { type: 'pullRequest', pullRequest, isQuiet: index > 0 });
      updateNotes(parts, threadId, { source: status.source });
      if (comments) writeComments(parts, threadId, stored(comments), status.commentsVersion);
      outcome.hasChanged ||= JSON.stringify(before) !== JSON.stringify(pullRequest);
      if (comments || !isStale) outcome.current.push(threadId);
    }
  }
  return outcome;
}

/** One pull request's failure does not hold up the others. */
async function readComments({ forge, pace, commentFailures }: Host, pull: Numbered, byUser?: boolean) {
  const key = keyOf(pull);
  if (!byUser && !pace.hasRoom) return {};
  try {
    const comments = await forge.comments(pull);
    commentFailures.delete(key);
    return { comments };
  } catch (error) {
    if (byUser) throw error;
    const failures = (commentFailures.get(key) ?? 0) + 1;
    commentFailures.set(key, failures);
    return { problem: failures >= FAILURES_BEFORE_PROBLEM ? messageOf(error) : undefined };
  }
}

/** One notification is enough for a problem that many threads have. */
export function noteProblem({ engine }: Parts, threadIds: string[], problem: string): void {
  for (const [index, threadId] of threadIds.entries()) {
    const known = engine.find(threadId)?.head.pullRequest;
    if (known) engine.act(threadId, { type: 'pullRequest', pullRequest: { ...known, problem }, isQuiet: index > 0 });
  }
}

const keyOf = ({ path, number }: Numbered) => `${path.toLowerCase()}#${number}`;

function needsComments(parts: Parts, threadId: string, { pullRequest, commentsVersion }: Status): boolean {
  const known = parts.engine.find(threadId)?.head.pullRequest;
  const read = known?.url === pullRequest.url ? readNotes(parts, threadId).commentsRead : undefined;
  if (read?.version !== commentsVersion) return true;
  return !!known?.comments && isOpen(pullRequest) && parts.clock.now() - read.at > COMMENTS_MAX_AGE_MS;
}

function stored(comments: Comment[]): Comment[] {
  const cut = comments.map((comment) => ({ ...comment, text: firstChars(comment.text, LIMITS.reportChars) }));
  return cut.sort((one, other) => one.at - other.at);
}

/** The summary is in every list of threads, so it is kept small. */
function summarize({ pullRequest }: Status, comments: Comment[] | undefined, known?: PullRequest): PullRequest {
  const before = known?.url === pullRequest.url ? known : undefined;
  const checks = WORST_FIRST.flatMap((status) => pullRequest.checks.filter((check) => check.status === status))
    .slice(0, LIMITS.pullRequestChecks)
    .map((check) => ({ ...check, name: firstChars(check.name, LIMITS.titleChars) }));
  const written = comments && stored(comments).filter(({ text }) => text.trim());
  const latest = written?.findLast(({ isOwn }) => !isOwn);
  return {
    ...pullRequest,
    checks,
    // GitHub forgets the answer whenever the base moves, until it has worked it out again.
    hasConflicts:
      pullRequest.hasConflicts ?? (before?.headCommit === pullRequest.headCommit ? before?.hasConflicts : undefined),
    comments: written ? written.filter(({ isResolved }) => !isResolved).length : before?.comments,
    latestComment: written ? latest && { author: latest.author, at: latest.at } : before?.latestComment,
  };
}
