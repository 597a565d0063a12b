// What an undo needs, besides the turns themselves, to let the agent continue where it was.
import type { TurnRecord } from '../../protocol/records.ts';
import { ownerOf } from '../../store/session-store.ts';
import type { Resumable } from '../../thread/rewind.ts';
import { branchAfter } from '../agents/switch.ts';
import { handOverOf } from '../core/hand-over.ts';
import type { Parts } from './parts.ts';

export interface KeptConversation {
  /** The turn that the kept ones follow. Absent if they began the thread. */
  afterTurnId?: string;
  agent: string;
  session: Resumable;
  /** The newest turn and the hand-over, for when that session cannot be resumed. */
  last?: TurnRecord;
  handOver?: string;
}

/** Call it while the thread still has the turns. */
export function keepConversation({ engine, store }: Parts, threadId: string, afterTurnId?: string): KeptConversation {
  const { agent, lastTurn, sessionId, fork, handOver, context, importedAt } = engine.state(threadId).head;
  return {
    afterTurnId,
    agent,
    session: { lastTurn, sessionId, fork, handOver, context, importedAt },
    last: store.records.turns(threadId, 1).entries[0],
    handOver: handOverOf(store.records, threadId),
  };
}

/** The thread keeps its present agent and settings, so an undo never changes what is permitted. */
export function resumed({ engine, store, agents }: Parts, threadId: string, kept: KeptConversation): Resumable {
  const { agent } = engine.state(threadId).head;
  const { lastTurn, sessionId, fork, handOver, context, importedAt } = kept.session;
  const owner = sessionId ? ownerOf(store.db, sessionId) : undefined;
  // The session may have been continued in the agent's terminal and imported as another thread.
  const isTaken = owner?.leftAt === null && owner.threadId !== threadId;
  if (agent !== kept.agent || isTaken) return branchAfter(kept.last, kept.handOver, agents.get(agent));
  return { lastTurn, sessionId, fork, handOver, context, importedAt };
}
