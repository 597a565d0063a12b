// What is stored about a thread's pull request besides the head's summary. It is deleted with the thread.
import type { Wake } from '../../thread/wake-reason.ts';
import type { Comment } from '../../workspace/forge/forge.ts';
import type { Parts } from './parts.ts';

/** One wake of "Keep it green", until its fix is pushed. It is stored before the wake is asked for. */
export interface Round {
  taskId: string;
  wake: Wake;
  /** The ids of the checks and comments in the wake. */
  ids: string[];
  message: string;
  /** The `seq` of the round's first turn. It is set when a turn that was cut off is followed by another wake. */
  fromSeq?: number;
  restarts?: number;
  failedPushes?: number;
}

export interface Notes {
  url: string;
  /** The project that has the branch. */
  source?: string;
  commentsRead?: { version: string; at: number };
  sent: string[];
  /** The id of the user's latest call to send something, so that a repeat of it does nothing. */
  lastSendId?: string;
  /** By `authorId`. */
  access: Record<string, { canWrite: boolean; at: number; commentedAt: number }>;
  round?: Round;
  /** This commit and those before it may be pushed: the user was shown them, or they are an earlier fix. */
  allowedTip?: string;
  /** A forge can go on reporting the commit `over` for a while after a push. */
  pushed?: { over?: string; at: number };
  /** Why "Keep it green" waits for the user, while the pull request is at this commit. */
  hold?: { text: string; commit?: string };
}

/** Notes about an earlier pull request of the thread count as none. */
export function readNotes({ engine, workspaces }: Parts, threadId: string): Notes {
  const url = engine.state(threadId).head.pullRequest?.url ?? '';
  const notes = workspaces.notes.get<Notes>(threadId, 'pullRequest');
  return notes?.url === url ? notes : { url, sent: [], access: {} };
}

export function updateNotes(parts: Parts, threadId: string, patch: Partial<Notes>): void {
  const notes = readNotes(parts, threadId);
  const next = { ...notes, ...patch };
  if (JSON.stringify(next) !== JSON.stringify(notes)) parts.workspaces.notes.set(threadId, 'pullRequest', next);
}

export function readComments(parts: Parts, threadId: string): Comment[] {
  if (!readNotes(parts, threadId).commentsRead) return [];
  return parts.workspaces.notes.get<Comment[]>(threadId, 'pullRequestComments') ?? [];
}

export function writeComments(parts: Parts, threadId: string, comments: Comment[], version: string): void {
  parts.workspaces.notes.set(threadId, 'pullRequestComments', comments);
  updateNotes(parts, threadId, { commentsRead: { version, at: parts.clock.now() } });
}
