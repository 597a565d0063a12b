// The check loop: whenever the agent comes to rest, the host runs a command, and wakes the agent if that fails.

import { type Change, isChecking } from '../protocol/changes.ts';
import { LIMITS } from '../protocol/limits.ts';
import { firstChars } from '../protocol/text.ts';
import type { Check, CheckRequest } from '../protocol/triggers.ts';
import type { Draft } from './draft.ts';
import type { CheckNotes } from './state.ts';
import { isAtRest } from './status.ts';
import { endTriggerTask, reportFailure, startTriggerTask, stopTrigger } from './triggers.ts';
import { requestWake } from './wake.ts';

/** An agent that keeps dying is not restarted for ever. */
const MAX_RESTARTS = 3;

export interface CheckResult {
  /** Absent if it passed. It completes the sentence "The check …". */
  failure?: string;
  /** The useful part of the output. */
  output: string;
  /** Is the same for two runs with the same output on the same files. */
  fingerprint: string;
  /** False where Afterturn cannot tell whether files have changed, as outside a git repository. */
  coversFiles: boolean;
}

export type CheckInput = { type: 'checkEnded'; runId: number; result: CheckResult };

const briefOf = ({ command }: CheckRequest) => firstChars(command.replace(/\s+/g, ' '), LIMITS.titleChars / 2);
const nameOf = (check: CheckRequest) => `\`${briefOf(check)}\``;

/** A loop begins when the agent takes up its message, so it waits, is held and is withdrawn with that message. */
export function noteCheckOfMessage(draft: Draft, id: string, request?: CheckRequest): void {
  const { check, stop, run } = draft.head;
  if (check?.id === id) return;
  if (!request) return check && !isOpen(check) ? draft.edit({ check: undefined }) : undefined;
  stopCheck(draft, 'A new check took its place.');
  draft.edit({ check: { ...request, id, round: 1, state: 'working' }, checkNotes: {} });
  startTask(draft);
  // The user's Stop came before the turn showed.
  if (stop?.holds || (run?.closing === 'stop' && !draft.world.isShuttingDown)) stopCheck(draft);
}

const isToolCall = (change: Change) => change.type === 'put' && change.kind === 'item' && change.record.kind === 'tool';
const isOpen = ({ state }: Check) => state === 'working' || state === 'checking' || state === 'paused';

function startTask(draft: Draft): void {
  const { check } = draft.head;
  if (!check) return;
  const { output } = draft.find('task', check.id) ?? {};
  startTriggerTask(draft, { id: check.id, title: `Until "${briefOf(check)}" passes`, detail: check.command, output });
}

export function stopCheck(draft: Draft, summary?: string): void {
  const { check } = draft.head;
  if (!check || !isOpen(check)) return;
  stopTrigger(draft, check.id, summary);
  draft.edit({ check: { ...check, state: 'stopped', reason: undefined }, checkNotes: undefined, doneAt: undefined });
}

/** Takes the next step that the thread's state calls for. It runs after every change. */
export function advanceCheck(draft: Draft): void {
  const { check, checkNotes: notes = {}, lastTurn } = draft.head;
  if (!check || !isOpen(check)) return;
  if (check.state === 'paused') {
    if (!draft.state.turn) return;
    update(draft, { state: 'working', reason: undefined });
    return startTask(draft);
  }
  if (!notes.usedTools && draft.changes.some(isToolCall)) update(draft, {}, { usedTools: true });
  // A monitor or a timer of the agent's may never end, so the check does not wait for those.
  const tasks = draft.state.tasks.filter(({ kind }) => kind !== 'monitor' && kind !== 'schedule');
  const isFree = isAtRest({ ...draft.state, tasks });
  // The result of a run that the agent has overtaken would be about older files.
  if (check.state === 'checking') return isFree ? undefined : update(draft, { state: 'working' }, { runId: undefined });
  if (!isFree || draft.head.unattended?.pause) return;

  if (lastTurn?.id === notes.answeredTurnId) return pause(draft, 'The agent could not be woken.');
  if (lastTurn?.status === 'completed') return update(draft, { state: 'checking' }, { runId: draft.nextSeq() });
  const { restarts = 0 } = notes;
  const wasCutOff =
    lastTurn?.status === 'interrupted' || (lastTurn?.status === 'cancelled' && draft.world.isShuttingDown);
  if (!wasCutOff || restarts >= MAX_RESTARTS) return pause(draft, 'The last turn did not finish.');
  // A check that passes says nothing about work that was left half done, so the agent finishes first.
  update(draft, {}, { restarts: restarts + 1, answeredTurnId: lastTurn?.id });
  const text = `Your last turn was cut off. Finish the work. Afterturn will then run ${nameOf(check)}, which must pass.`;
  requestWake(draft, { id: `check-${draft.nextSeq()}`, cause: 'The last turn was cut off', text, taskId: check.id });
}

export function noteCheckResult(draft: Draft, { runId, result }: CheckInput): void {
  const { check, checkNotes: notes, lastTurn } = draft.head;
  const task = draft.state.tasks.find(({ id }) => id === check?.id);
  if (!check || !task || !isChecking(draft.head) || notes?.runId !== runId) return;
  const { failure, output, fingerprint, coversFiles } = result;
  const { round, maxRounds } = check;
  draft.put('task', { ...task, output, progress: failure && `Round ${round} ${failure}` });
  update(draft, { lastResult: failure ?? 'passed' });
  if (!failure) return end(draft, 'passed', `${nameOf(check)} passed in round ${round}.`);

  const isUnchanged = fingerprint === notes.fingerprint && (coversFiles || !notes.usedTools);
  if (isUnchanged || round >= maxRounds) {
    const why = isUnchanged
      ? `nothing changed in round ${round}`
      : `the limit is ${round} round${round > 1 ? 's' : ''}`;
    return end(draft, 'gave_up', `${nameOf(check)} still fails. Afterturn gave up because ${why}.`);
  }
  update(draft, { state: 'working', round: round + 1 });
  draft.edit({ checkNotes: { fingerprint, answeredTurnId: lastTurn?.id } });
  requestWake(draft, {
    id: `check-${runId}`,
    taskId: check.id,
    cause: `${nameOf(check)} failed in round ${round} of ${maxRounds}`,
    text:
      `The user wants this check to pass:\n${check.command}\nIt ${failure}, in round ${round} of ${maxRounds}. ` +
      'Fix the cause, and do not weaken the check. Afterturn runs it again when you finish. If you cannot fix it, say why and change nothing.',
    quotes: output.trim() ? [{ source: 'the output of the check', text: output }] : undefined,
  });
}

function update(draft: Draft, patch: Partial<Check>, notes: CheckNotes = {}): void {
  const { check, checkNotes } = draft.head;
  draft.edit({ check: check && { ...check, ...patch }, checkNotes: { ...checkNotes, ...notes } });
}

/** The thread is idle meanwhile, and the loop goes on after its next turn. */
function pause(draft: Draft, reason: string): void {
  update(draft, { state: 'paused', reason });
  const summary = `${reason} The check is paused until the next turn.`;
  endTriggerTask(draft, draft.head.check?.id ?? '', { status: 'failed', summary });
  draft.edit({ doneAt: undefined });
}

function end(draft: Draft, state: 'passed' | 'gave_up', summary: string): void {
  const passed = state === 'passed';
  update(draft, { state, reason: passed ? undefined : summary });
  endTriggerTask(draft, draft.head.check?.id ?? '', { status: passed ? 'completed' : 'failed', summary });
  draft.edit({ checkNotes: undefined, unread: true, updatedAt: draft.now });
  if (!passed) reportFailure(draft, summary);
}
