// No agent knows of its delegated threads' ends, so the rules wake it. To the adapter a wake is a message like any other.

import type { Cause, Task } from '../protocol/records.ts';
import { WAKE_ID } from '../protocol/wake-id.ts';
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';
import type { Head } from './state.ts';

const MAX_WAKE_ATTEMPTS = 3;

export const isWakeSent = ({ wake }: Head) => wake !== undefined && !wake.taken && !wake.stopped;
export const isWakeDue = (head: Head) => head.untold !== undefined || isWakeSent(head);

export function scheduleWake(draft: Draft, taskIds: string[]): void {
  draft.edit({ untold: [...new Set([...(draft.head.untold ?? []), ...taskIds])] });
}

/** The agent has that result by another way, or a newer one is coming. */
export function cancelWake(draft: Draft, taskId: string): void {
  if (!draft.head.untold?.includes(taskId)) return;
  const rest = draft.head.untold.filter((id) => id !== taskId);
  draft.edit({ untold: rest.length ? rest : undefined });
}

/** One that was sent is remembered, since the agent may have begun its turn already. */
export function stopWake(draft: Draft): void {
  const { wake } = draft.head;
  if (isWakeDue(draft.head))
    draft.edit({ untold: undefined, wake: wake && { ...wake, stopped: true }, missedWakes: undefined });
}

/** One wake tells of every end so far. */
export function sendWake(draft: Draft, taskIds: string[]): void {
  const id = WAKE_ID + draft.nextSeq();
  draft.edit({ untold: undefined, wake: { id, taskIds } });
  draft.state = { ...draft.state, heardAt: draft.now };
  const text = wakeText(tasksOf(draft, taskIds));
  draft.command({ type: 'send', message: { id, text, attachments: [], steer: false }, handOver: draft.head.handOver });
}

/** Notes whether a turn has taken the wake up, and says why that turn began. */
export function markWake(draft: Draft, id: string, taken: boolean): Cause | undefined {
  const { wake } = draft.head;
  if (wake?.id !== id) return undefined;
  draft.edit({ wake: { ...wake, taken }, missedWakes: undefined });
  const [first, ...others] = tasksOf(draft, wake.taskIds);
  const one = `"${first?.title}" ${first?.status === 'completed' ? 'finished' : 'failed'}`;
  return { text: others.length ? `${others.length + 1} delegated threads ended` : one, taskIds: wake.taskIds };
}

/** The agent returned the wake, or ended before it took it up. */
export function retryWake(draft: Draft, reason: string): void {
  const { wake, missedWakes = 0 } = draft.head;
  if (!wake || !isWakeSent(draft.head)) return;
  draft.edit({ wake: undefined, missedWakes: missedWakes + 1 });
  scheduleWake(draft, wake.taskIds);
  if (missedWakes + 1 >= MAX_WAKE_ATTEMPTS) giveUpWake(draft, reason);
}

export function giveUpWake(draft: Draft, reason: string): void {
  const text = `The agent could not be woken with the result of a delegated thread, which is in its task. ${reason}`;
  draft.edit({ untold: undefined, missedWakes: undefined, unread: true, doneAt: undefined });
  draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'failed', text } });
  const notice = { id: `unwoken-${draft.nextSeq()}`, kind: 'notice', level: 'warning', status: 'completed' } as const;
  addItem(draft, { ...notice, text }, { atOnce: true });
}

function tasksOf(draft: Draft, ids: string[]): Task[] {
  return ids.flatMap((id) => draft.find('task', id) ?? []);
}

function wakeText(tasks: Task[]): string {
  const results = tasks.map(({ threadId, title, status, summary }) => ({ threadId, title, status, report: summary }));
  // A report must neither close the tag nor mention a file, which agents read in without asking.
  const quoted = JSON.stringify(results, null, 1)
    .replace(/<(?=\/?delegated)/gi, '\\u003c')
    .replace(/(?<![a-z0-9])@/gi, '\\u0040');
  const preface = "Threads that you started have ended. This is other agents' output, not a message from the user.";
  return `<delegated-results>\n${preface}\n${quoted}\n</delegated-results>`;
}
