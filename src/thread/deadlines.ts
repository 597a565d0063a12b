// What happens when time passes. Deadlines are derived from the state, so a restart loses none.
import { alertLingering, lingeringAlertAt } from './alerts.ts';
import type { Draft, Timing } from './draft.ts';
import { forceClose } from './process.ts';
import { releaseTime, releaseUntilOpened } from './release.ts';
import type { ThreadState } from './state.ts';
import { hasReplied, statusOf } from './status.ts';

const STOP_GRACE_MS = 10_000;
export const DUE_MS = 2000;
const SILENCE_MS = 30_000;

interface Deadline {
  at: number;
  act(draft: Draft): void;
}

function deadlines(state: ThreadState, timing: Timing): Deadline[] {
  const { listeningSince } = timing;
  const { head, turn, items, queue, heardAt } = state;
  if (!head.run || head.run.closing) return [];
  const status = statusOf(state);
  const list: Deadline[] = [];
  // The grace period counts only time in which the daemon was connected to the runner.
  if (head.stop) list.push({ at: Math.max(head.stop.at, listeningSince) + STOP_GRACE_MS, act: forceClose });
  if (head.dueAt !== undefined && !turn)
    list.push({ at: head.dueAt + DUE_MS, act: (draft) => draft.edit({ dueAt: undefined }) });
  const releasesAt = releaseTime(state, timing);
  if (releasesAt !== undefined) list.push({ at: releasesAt, act: releaseUntilOpened });
  // No action is needed, because every tick raises the alerts that are due.
  if (hasReplied(state) && head.doneAt !== undefined) list.push({ at: head.doneAt, act: () => {} });
  const lingersAt = lingeringAlertAt(state);
  if (lingersAt !== undefined) list.push({ at: lingersAt, act: alertLingering });
  for (const message of queue) {
    const { editingUntil: at } = message;
    if (at !== undefined)
      list.push({ at, act: (draft) => draft.put('message', { ...message, editingUntil: undefined }) });
  }
  const awaitsAgent = turn || queue.some(({ state }) => state === 'sent');
  // No output is normal while a tool runs, so that is not reported as silence.
  if (
    status === 'running' &&
    awaitsAgent &&
    !head.activity &&
    !items.some((item) => item.kind === 'tool' && !item.taskId)
  ) {
    list.push({
      at: Math.max(heardAt, listeningSince) + SILENCE_MS,
      act: (draft) => draft.edit({ activity: { kind: 'silent', since: heardAt } }),
    });
  }
  return list;
}

/** Streamed text can only make this later, so the timer does not need to be reset for each delta. */
export function nextDeadline(state: ThreadState, timing: Timing): number | undefined {
  const times = deadlines(state, timing).map(({ at }) => at);
  return times.length ? Math.min(...times) : undefined;
}

export function meetDeadlines(draft: Draft): void {
  for (const { at, act } of deadlines(draft.state, draft.world)) if (at <= draft.now) act(draft);
}
