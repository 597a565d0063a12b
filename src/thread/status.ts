import type { ThreadStatus, ThreadSummary } from '../protocol/records.ts';
import type { ThreadState } from './state.ts';

/** A queued message counts too: with no turn open it waits only for an old process to end. */
export function isBusy({ turn, queue }: ThreadState): boolean {
  return turn !== undefined || queue.some((message) => message.state !== 'held');
}

export function statusOf(state: ThreadState): ThreadStatus {
  if (state.requests.length) return 'waiting';
  if (isBusy(state)) return 'running';
  return state.tasks.length || state.head.dueAt !== undefined ? 'background' : 'idle';
}

export function summaryOf(state: ThreadState): ThreadSummary {
  const { rev, resetRev, titled, sessionId, handOver, run, stop, dueAt, lastTurn, notices, activity, ...shown } =
    state.head;
  const status = statusOf(state);
  const stopping = status !== 'idle' && (stop !== undefined || run?.closing === 'stop');
  return {
    ...shown,
    status,
    activity: stopping ? { kind: 'stopping' } : activity,
    continuationDue: dueAt !== undefined,
    heldMessages: state.queue.filter((message) => message.state === 'held').length,
    lastTurnStatus: lastTurn?.status,
  };
}
