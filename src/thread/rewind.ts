import { AfterturnError } from '../protocol/errors.ts';
import type { TurnRecord } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { acceptMessage, type NewMessage } from './queue.ts';
import type { Head, ThreadState } from './state.ts';
import { statusOf } from './status.ts';

/** Where a conversation goes on from: its last turn, and what brings a new session up to it. */
export type Branch = Pick<Head, 'lastTurn' | 'fork' | 'handOver'>;

export interface Rewind {
  /** The first turn to take back. */
  turn: TurnRecord;
  branch: Branch;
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

/** The session is left as it is, and the next message begins another. */
export function rewind(draft: Draft, { turn, branch, message }: Rewind): void {
  requireIdle(draft.state);
  releaseIfIdle(draft);
  draft.cutAt(turn.seq);
  draft.edit({ ...branch, sessionId: undefined, context: undefined, notices: [], updatedAt: draft.now });
  if (message) acceptMessage(draft, message);
}
