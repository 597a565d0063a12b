import { AfterturnError } from '../protocol/errors.ts';
import type { TurnRecord } from '../protocol/records.ts';
import type { RewindSummary } from '../protocol/rewind.ts';
import { stopCheck } from './check.ts';
import type { Draft } from './draft.ts';
import { releaseIfIdle } from './process.ts';
import { acceptMessage, type NewMessage } from './queue.ts';
import type { Recap } from './recap.ts';
import type { Head, ThreadState } from './state.ts';
import { canRelease, isAtRest } from './status.ts';
import { stopRewoundTriggers } from './triggers.ts';
import { cancelRewoundWakes } from './wake.ts';

/** The point from which a conversation continues: its last turn, and what gives a new session the conversation so far. */
export type Branch = Pick<Head, 'lastTurn' | 'fork' | 'handOver'> & Recap;

/** A branch that can resume its own session, if it has one. */
export type Resumable = Branch & Pick<Head, 'sessionId' | 'context' | 'importedAt'>;

/** A rewind or an undo. */
export interface Rewind {
  /** The first turn to take back. Absent in an undo, whose caller exchanges the turns in the same commit. */
  turn?: Pick<TurnRecord, 'seq' | 'startedAt'>;
  /** Absent when only files change. */
  branch?: Resumable;
  /** What the thread shows as its newest rewind or undo after this one. */
  latest?: RewindSummary;
  /** A discard is the user's own edit, so a check that is under way goes on. */
  isDiscard?: boolean;
  /** A new message that replaces the first one that was taken back. */
  message?: NewMessage;
}

const REWOUND = 'The thread was rewound.';

export function requireIdle(state: ThreadState): void {
  if (canRelease(state)) return;
  if (isAtRest(state))
    throw new AfterturnError(
      'session_busy',
      "This would end the agent's process, and with it a dev server that the agent started. Stop that first.",
    );
  throw new AfterturnError(
    'session_busy',
    'The agent is still at work. Wait until the thread is idle, or stop everything first.',
  );
}

/** The agent's current session is not changed. The next message starts a new session, or resumes the one in `branch`. */
export function rewind(draft: Draft, { turn, branch, latest, isDiscard, message }: Rewind): void {
  draft.edit({ lastRewind: latest });
  if (isDiscard) return;
  if (!branch) return stopCheck(draft, REWOUND);
  requireIdle(draft.state);
  releaseIfIdle(draft);
  if (turn) cancelRewoundWakes(draft, turn);
  // An undo removes no turn, but the cut makes clients reload and see the restored turns.
  draft.cutAt(turn?.seq ?? draft.nextSeq());
  draft.edit({ sessionId: undefined, context: undefined, ...branch, notices: [], updatedAt: draft.now });
  stopCheck(draft, REWOUND);
  draft.edit({ check: undefined, goal: undefined, wakesHeld: undefined });
  if (turn) stopRewoundTriggers(draft, turn.seq);
  if (message) acceptMessage(draft, message);
}
