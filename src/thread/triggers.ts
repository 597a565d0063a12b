// A trigger is a task that the host runs. It needs no agent process, and ends in the same commit that asks for its wake.

import { AfterturnError } from '../protocol/errors.ts';
import type { Decided } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import { COMMAND_WARNING } from '../protocol/project-commands.ts';
import type { Task } from '../protocol/records.ts';
import type { Trigger, TriggerOn } from '../protocol/triggers.ts';
import type { Draft } from './draft.ts';
import { openRequest } from './requests.ts';
import type { Head } from './state.ts';
import { TRIGGER_REQUEST_ID, waitingTriggers } from './status.ts';
import { endTask } from './tasks.ts';
import { cancelWake, requestWake } from './wake.ts';
import type { Wake } from './wake-reason.ts';

type End = Pick<Task, 'status' | 'summary' | 'output'>;

export type TriggerInput =
  | { type: 'addTrigger'; id: string; title: string; trigger: Trigger }
  | { type: 'triggerProgress'; id: string; progress: string; output?: string }
  /** With no `wake`, the user is notified of a failure instead. */
  | { type: 'triggerEnded'; id: string; end: End; wake?: Omit<Wake, 'id' | 'taskId'> };

export function noteTrigger(draft: Draft, input: TriggerInput): void {
  if (input.type === 'addTrigger') return addTrigger(draft, input);
  // The trigger may have been stopped while the daemon was looking.
  const task = waitingTriggers(draft.state).find(({ id }) => id === input.id);
  if (!task) return;
  if (input.type === 'triggerProgress') {
    const { progress, output = task.output } = input;
    if (progress !== task.progress || output !== task.output) draft.put('task', { ...task, progress, output });
    return;
  }
  endTriggerTask(draft, task.id, input.end);
  if (input.wake) return requestWake(draft, { ...input.wake, id: `trigger-${task.id}`, taskId: task.id });
  if (input.end.status === 'failed') reportFailure(draft, `${task.title}. ${input.end.summary}`);
}

function addTrigger(draft: Draft, { id, title, trigger }: TriggerInput & { type: 'addTrigger' }): void {
  if (draft.find('task', id)) return;
  if (draft.head.archived) throw new AfterturnError('invalid_input', 'This thread is archived. Restore it first.');
  const max = LIMITS.triggersPerThread;
  if (waitingTriggers(draft.state).length >= max)
    throw new AfterturnError('too_large', `This thread has ${max} triggers already. Stop some of them.`);
  startTriggerTask(draft, { id, title, trigger, detail: trigger.text });
  if (trigger.on === 'command' && trigger.needsApproval) askToAllow(draft, id, trigger);
}

/** Names the agent and its mode, both as chosen and as reported. */
export function permissionOf({ agent, settings, resolved }: Head): string {
  return [agent, ...new Set([settings.mode ?? resolved.mode, resolved.mode ?? settings.mode])].join(' ');
}

/** A command that ran unasked because its agent could run anything waits for approval once that may have changed. */
export function reviewUnaskedCommands(draft: Draft): void {
  for (const task of waitingTriggers(draft.state)) {
    const { trigger } = task;
    if (trigger.on !== 'command' || !trigger.allowedBy || trigger.allowedBy === permissionOf(draft.head)) continue;
    draft.put('task', { ...task, trigger: { ...trigger, allowedBy: undefined, needsApproval: true } });
    askToAllow(draft, task.id, trigger);
  }
}

function askToAllow(draft: Draft, id: string, trigger: TriggerOn<'command'>): void {
  const until = new Date(trigger.expiresAt).toUTCString();
  openRequest(draft, {
    id: TRIGGER_REQUEST_ID + id,
    kind: 'approval',
    taskId: id,
    title: `Run this command every ${trigger.everyMs / 1000} s until it succeeds`,
    command: trigger.command,
    reason: `${COMMAND_WARNING} Afterturn would keep trying until ${until}.`,
  });
}

/** While it runs, the task belongs to no turn, so that it outlasts a rewind. */
export function startTriggerTask(draft: Draft, task: Pick<Task, 'id' | 'title' | 'detail' | 'trigger' | 'output'>) {
  draft.put('task', { ...task, kind: 'trigger', status: 'running', seq: draft.nextSeq(), startedAt: draft.now });
}

/** An ended task is listed with its turn, and must come after that turn's start. So it moves to the newest turn. */
export function endTriggerTask(draft: Draft, id: string, end: End): void {
  const task = draft.state.tasks.find((running) => running.id === id);
  if (!task) return;
  draft.put('task', { ...task, turnId: draft.head.lastTurn?.id, seq: draft.nextSeq() });
  endTask(draft, id, end);
}

/** Also drops its wakes that have not been sent. */
export function stopTrigger(draft: Draft, id: string, summary?: string): void {
  endTriggerTask(draft, id, { status: 'stopped', summary });
  for (const wake of draft.head.pendingWakes ?? [])
    if ('taskId' in wake && wake.taskId === id) cancelWake(draft, wake.id);
}

/** The agent will not remember the triggers that it added in those turns. The user's own go on waiting. */
export function stopRewoundTriggers(draft: Draft, fromSeq: number): void {
  for (const { id, seq, trigger } of waitingTriggers(draft.state))
    if (trigger.byAgent && seq > fromSeq) stopTrigger(draft, id, 'The turn that added it was rewound.');
}

export function answerTriggerRequest(draft: Draft, taskId: string | undefined, { decision }: Decided): void {
  const task = waitingTriggers(draft.state).find(({ id }) => id === taskId);
  if (task?.trigger.on !== 'command') return;
  if (decision === 'deny') stopTrigger(draft, task.id, 'You did not allow the command.');
  else draft.put('task', { ...task, trigger: { ...task.trigger, needsApproval: undefined } });
}

/** Tells the user that automatic work has ended short of its aim, in place of "done". */
export function reportFailure(draft: Draft, text: string): void {
  draft.edit({ unread: true, doneAt: undefined, updatedAt: draft.now });
  draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'failed', text } });
}
