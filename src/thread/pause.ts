// Pauses a thread's automatic work at a limit. The host's own work just waits, but the agent's has to be stopped.
import type { Message } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import type { Pause, Unattended } from '../protocol/unattended.ts';
import { isOfPlan, limitsOf, limitsReached, rootOf, waitingParent } from './allowance.ts';
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';
import type { Meter } from './meter.ts';

/** The provider's clock may be behind ours. */
const RESET_SLACK_MS = 60_000;
const MAX_NAMED_TASKS = 5;
const MAX_NAME_CHARS = 80;

export function editMeter(draft: Draft, patch: Meter): void {
  draft.edit({ meter: { ...draft.head.meter, ...patch } });
}

export function editUnattended(draft: Draft, patch: Partial<Unattended>): void {
  const { maxTurns } = limitsOf(rootOf(draft.state, draft.world).head, draft.world.spending);
  const unattended = { turns: 0, ...draft.head.unattended, maxTurns, ...patch };
  draft.edit({ unattended: unattended.turns || unattended.pause ? unattended : undefined });
}

/** Call this when automatic work is about to start. It returns the pause if that work must wait. */
export function pauseAtLimit(draft: Draft, options?: { inTurn: boolean }): Pause | undefined {
  const reached = draft.head.unattended?.pause ? [] : limitsReached(draft, options);
  if (reached.length) {
    const resets = reached.map(({ resetsAt = Infinity }) => resetsAt);
    const resetsAt = resets.includes(Infinity) ? undefined : Math.max(...resets);
    const limits = [...new Set(reached.map(({ kind }) => kind))];
    pause(draft, { limits, agent: draft.head.agent, reason: reached.map(({ text }) => text).join(' '), resetsAt });
  }
  return draft.head.unattended?.pause;
}

/** The threads that wait for this one pause too, and only the topmost tells the user. */
export function pause(draft: Draft, given: Omit<Pause, 'id'>): void {
  if (draft.head.unattended?.pause) return;
  const parent = waitingParent(draft.state, draft.world);
  const paused = { ...given, id: draft.nextSeq(), ...wayOn(draft, given) };
  editUnattended(draft, { pause: paused });
  draft.edit({ unread: true, updatedAt: draft.now });
  notice(draft, `Automatic work is paused. ${paused.reason}`);
  if (parent)
    draft.relatives.push([parent.head.id, { type: 'childPaused', pause: { childId: draft.head.id, ...paused } }]);
  else draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'paused', text: paused.reason } });
}

/** How the pause ends by itself. The topmost thread does that for all that it waits for. */
export function wayOn(draft: Draft, { resetsAt, limits, agent }: Omit<Pause, 'id'>): Partial<Pause> {
  const own = waitingParent(draft.state, draft.world) ? undefined : limitsOf(draft.head, draft.world.spending);
  return {
    resumesAt: resetsAt && own?.resumeAtReset ? resetsAt + RESET_SLACK_MS : undefined,
    fallbackAgent: limits.every(isOfPlan) && own?.fallbackAgent !== agent ? own?.fallbackAgent : undefined,
  };
}

/**
 * The agent is going on by itself. What it writes cannot be queued, so at a limit its process is closed, which keeps its
 * session. Returns whether it was.
 */
export function stopAgentAtLimit(draft: Draft, options?: { inTurn: boolean }): boolean {
  const { head, queue, tasks } = draft.state;
  const { run, goal, agent } = head;
  // Closing the process would hold back a message that is on its way. The limits are checked again after its turn.
  // A goal that runs within one turn would never reach that turn, so a message that is only queued does not protect it.
  const isNext = ({ state, automatic }: Message) => state === 'queued' && !automatic && !options?.inTurn;
  const hasMessage = queue.some((message) => message.state === 'sent' || isNext(message));
  const paused = run && !run.closing && !hasMessage && pauseAtLimit(draft, options);
  if (!paused) return false;
  const own = tasks.filter(({ threadId, kind }) => !threadId && kind !== 'trigger');
  const names = own.slice(0, MAX_NAMED_TASKS).map(({ title }) => quoted(title));
  if (own.length > names.length) names.push(`${own.length - names.length} more tasks`);
  const working = goal?.state === 'working' ? goal : undefined;
  const ended = [
    "The agent's process was closed, and its session is kept.",
    working && `Its goal ${quoted(working.objective)} is paused.`,
    names.length && `That ended ${names.join(', ')}.`,
  ]
    .filter(Boolean)
    .join(' ');
  editMeter(draft, { cutOff: { agent, ended, goalCommand: working?.resumeWith } });
  editUnattended(draft, { pause: { ...paused, ended } });
  notice(draft, ended);
  draft.edit({ run: { ...run, closing: 'stop' }, stop: undefined, dueAt: undefined });
  draft.command({ type: 'close', force: false });
  return true;
}

const quoted = (text: string) => `"${firstChars(text, MAX_NAME_CHARS)}"`;

function notice(draft: Draft, text: string): void {
  const item = { id: `limit-${draft.nextSeq()}`, kind: 'notice', level: 'warning', status: 'completed' } as const;
  addItem(draft, { ...item, text }, { atOnce: true });
}
