// Works out which limits of unattended work a thread has reached.
import { DEFAULT_MAX_AUTOMATIC_TURNS } from '../protocol/limits.ts';
import { zonedTime } from '../protocol/time-zone.ts';
import type { LimitKind, UnattendedLimits } from '../protocol/unattended.ts';
import type { PlanLimit } from '../protocol/usage.ts';
import { DEFAULT_WINDOW_MS } from './account.ts';
import type { Draft, World } from './draft.ts';
import type { DayCost, Spending } from './meter.ts';
import type { Head, ThreadState } from './state.ts';

export interface Reached {
  kind: LimitKind;
  text: string;
  resetsAt?: number;
}

type Family = Pick<World, 'stateOf'>;

/** The thread that waits for this one's work. Once the user has written to a delegated thread, it stands by itself. */
export function waitingParent({ head, queue }: ThreadState, { stateOf }: Family): ThreadState | undefined {
  const { parentId, joined } = head.delegation ?? {};
  const parent = parentId && !joined ? stateOf?.(parentId) : undefined;
  // The parent's task starts only after the transition that delegates the work.
  const waits = parent?.tasks.some(({ id }) => id === head.id) || queue.some(({ delegated }) => delegated);
  return waits ? parent : undefined;
}

/** The thread whose limits apply to this one. */
export function rootOf(state: ThreadState, family: Family): ThreadState {
  const parent = waitingParent(state, family);
  return parent ? rootOf(parent, family) : state;
}

export function limitsOf({ meter }: Pick<Head, 'meter'>, spending?: Spending): UnattendedLimits & { maxTurns: number } {
  return { maxTurns: DEFAULT_MAX_AUTOMATIC_TURNS, ...spending?.defaults, ...meter?.limits };
}

export const isOfPlan = (kind: LimitKind) => kind === 'reserve' || kind === 'extra_usage';

/** Going past the limit of one agent's plan says nothing about another's. */
export const waiverKey = (kind: LimitKind, agent: string) => (isOfPlan(kind) ? `${kind} ${agent}` : kind);

export const threadUsdOf = ({ costUsd = 0, meter }: Head) => costUsd + (meter?.childrenUsd ?? 0);

export const hasUnknownCost = ({ id, meter }: Head, spending?: Spending) =>
  meter?.hasUnpriced ?? spending?.hasUnpricedTurns(id) ?? false;

/** Includes this transition's usage, which is not in the store yet. */
export function dayCostOf({ world, facts }: Draft): DayCost {
  const day = { usd: 0, hasUnpriced: false, endsAt: world.now, ...world.spending?.today() };
  for (const fact of facts) if (fact.type === 'usage') day.usd += fact.usage.costUsd ?? 0;
  return day;
}

/** With `inTurn`, the running turn is the automatic work, so what it has used so far counts too. */
export function limitsReached(draft: Draft, { inTurn = false } = {}): Reached[] {
  const root = rootOf(draft.state, draft.world).head;
  const limits = limitsOf(root, draft.world.spending);
  const turns = root.unattended?.turns ?? 0;
  const reached = [...costsReached(draft, root, limits, inTurn), ...windowsReached(draft, limits)];
  if (turns >= limits.maxTurns) {
    const text =
      turns === 1
        ? `1 automatic turn has run since you last wrote, and the limit is ${limits.maxTurns}.`
        : `${turns} automatic turns have run since you last wrote, and the limit is ${limits.maxTurns}.`;
    reached.unshift({ kind: 'turns', text });
  }
  return reached.filter(({ kind }) => (root.meter?.waived?.[waiverKey(kind, draft.head.agent)] ?? 0) <= draft.now);
}

const dollars = (usd: number) => `$${usd.toFixed(usd > 0 && usd < 0.01 ? 4 : 2)}`;

function costsReached(draft: Draft, root: Head, { threadUsd, dayUsd }: UnattendedLimits, inTurn: boolean): Reached[] {
  if (!threadUsd && !dayUsd) return [];
  const reached: Reached[] = [];
  const running = inTurn ? (draft.head.unsummed?.parts ?? []) : [];
  const runningUsd = running.reduce((sum, { costUsd = 0 }) => sum + costUsd, 0);
  const day = dayUsd ? dayCostOf(draft) : undefined;
  if (threadUsd) {
    const [usd, max] = [threadUsdOf(root) + runningUsd, threadUsd + (root.meter?.threadFromUsd ?? 0)];
    const text = `This thread has cost ${dollars(usd)}, and its limit is ${dollars(max)}.`;
    if (usd >= max) reached.push({ kind: 'thread_cost', text });
  }
  if (dayUsd && day) {
    const from = root.meter?.dayFrom;
    const [usd, max] = [day.usd + runningUsd, dayUsd + (from && from.until > draft.now ? from.usd : 0)];
    const text = `Today's work has cost ${dollars(usd)}, and the limit is ${dollars(max)}.`;
    if (usd >= max) reached.push({ kind: 'day_cost', text, resetsAt: day.endsAt });
  }
  const unknown = (what: string, resetsAt?: number) =>
    reached.push({ kind: 'unknown_cost', text: `A cost limit is set, but ${what}.`, resetsAt });
  if (running.some(({ costUsd }) => costUsd === undefined)) unknown('the cost of a turn is unknown until it ends');
  // An agent that reports no usage at all leaves no trace in the day's sums, so the thread's own flag counts there too.
  else if (
    [root, draft.head].some((head) =>
      threadUsd ? hasUnknownCost(head, draft.world.spending) : head.meter?.hasUnpriced,
    )
  )
    unknown("the cost of some of this thread's work is unknown");
  else if (day?.hasUnpriced) unknown("the cost of some of today's work is unknown", day.endsAt);
  return reached;
}

function windowsReached(draft: Draft, { reservePercent = 0, extraUsage }: UnattendedLimits): Reached[] {
  const { head, world, now } = draft;
  const label = world.labelOf?.(head.agent) ?? head.agent;
  const reset = (at?: number) => (at ? ` It resets at ${zonedTime(at, world.timeZone?.())}.` : '');
  const reached: Reached[] = [];
  for (const window of world.spending?.planLimits() ?? []) {
    const { agent, name, usedPercent = 0, reportedAt, resetsAt: reported } = window;
    const resetsAt = reported ?? reportedAt + DEFAULT_WINDOW_MS;
    if (agent !== head.agent || resetsAt <= now || !coversModel(window, head)) continue;
    const used = `${Math.round(usedPercent)}% of ${label}'s limit for ${name} is used`;
    if (reservePercent && usedPercent >= 100 - reservePercent) {
      const text = `${used}, and you keep ${reservePercent}% for yourself.${reset(reported)}`;
      reached.push({ kind: 'reserve', text, resetsAt });
    }
    if (!extraUsage && usedPercent >= 100) {
      const text = `${used}, so more work may be paid extra usage.${reset(reported)}`;
      reached.push({ kind: 'extra_usage', text, resetsAt });
    }
  }
  const extra = head.meter?.extraUsage;
  const isOnExtra = extra?.agent === head.agent && extra.until > now;
  if (isOnExtra && !extraUsage && !reached.some(({ kind }) => kind === 'extra_usage'))
    reached.push({ kind: 'extra_usage', text: `${label} is on paid extra usage.`, resetsAt: extra.until });
  return reached;
}

/** A window such as "7 days, Opus" is for one model. "Extra usage" is the budget for that, and no part of the plan. */
function coversModel({ name }: PlanLimit, { resolved, settings }: Head): boolean {
  const scope = name.toLowerCase().split(', ')[1];
  if (name === 'Extra usage') return false;
  return !scope || (resolved.model ?? settings.model ?? '').toLowerCase().includes(scope);
}
