import { AfterturnError } from '../protocol/errors.ts';
import type { TurnRecord } from '../protocol/records.ts';
import type { RewindSummary } from '../protocol/rewind.ts';
import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { acceptMessage, type NewMessage } from './queue.ts';
import type { Head, ThreadState } from './state.ts';
import { statusOf } from './status.ts';

/** Where a conversation goes on from: its last turn, and what brings a new session up to it. */
export type Branch = Pick<Head, 'lastTurn' | 'fork' | 'handOver'>;

/** A branch that may still have its session. */
export type Resumable = Branch & Pick<Head, 'sessionId' | 'context' | 'importedAt'>;

/** A rewind or an undo. */
export interface Rewind {
  /** The first turn to take back. Absent in an undo, whose caller exchanges the turns in the same commit. */
  turn?: Pick<TurnRecord, 'seq'>;
  /** Absent when only files change. */
  branch?: Resumable;
  /** The thread's newest rewind or undo from here on. */
  latest?: RewindSummary;
  /** Sent in its place. */
  message?: NewMessage;
}

export function requireIdle(state: ThreadState): void {
  if (statusOf(state) === 'idle') return;
  throw new AfterturnError(
    'session_busy',
    'The agent is still at work. Wait until the thread is idle, or stop everything first.',
  );
}

/** The session is left as it is, and the next message begins another, or resumes that of `branch`. */
export function rewind(draft: Draft, { turn, branch, latest, message }: Rewind): void {
  draft.edit({ lastRewind: latest });
  if (!branch) return;
  requireIdle(draft.state);
  releaseIfIdle(draft);
  // With no turn to cut, clients must still load the turns that an undo brings.
  draft.cutAt(turn?.seq ?? draft.nextSeq());
  draft.edit({ sessionId: undefined, context: undefined, ...branch, notices: [], updatedAt: draft.now });
  if (message) acceptMessage(draft, message);
}
