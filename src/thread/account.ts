// Records which account pays for a thread, and warns the user when the account changes or its plan runs low.
import { accountNotice, accountText, extraUsageNotice, nearLimitNotice } from '../protocol/account.ts';
import type { Account } from '../protocol/records.ts';
import type { ExtraUsage, PlanLimit } from '../protocol/usage.ts';
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';

/** Claude's own warning is not used, because it depends on the pace of use and can come at 25% of the limit. */
const NEAR_PERCENT = 80;
/** Used when the agent does not say when a limit's window ends. */
export const DEFAULT_WINDOW_MS = 5 * 3_600_000;
/** Two reports of the same window can give slightly different end times. */
const RESET_DRIFT_MS = 30 * 60_000;

export function noteAccount(draft: Draft, account: Account): void {
  const old = draft.head.account;
  if (JSON.stringify(old) === JSON.stringify(account)) return;
  draft.edit({ account });
  if (old && old.kind === account.kind && old.label === account.label && old.user === account.user) return;
  if (!old && !account.note) return;
  addNotice(draft, account.kind === 'api_key' ? 'warning' : 'info', accountNotice(account, old !== undefined));
}

export function noteLimits(draft: Draft, limits: PlanLimit[], extraUsage?: ExtraUsage): void {
  const { id, agent, account, meter } = draft.head;
  const until = extraUsage && (extraUsage.endsAt ?? draft.now + DEFAULT_WINDOW_MS);
  if (until !== meter?.extraUsage?.until)
    draft.edit({ meter: { ...meter, extraUsage: until ? { agent, until } : undefined } });
  draft.facts.push({ type: 'limits', at: draft.now, agent, limits });
  // Several agents in the config can share one sign-in.
  const payer = account?.user ? accountText(account) : agent;
  const label = draft.world.labelOf?.(agent) ?? agent;
  for (const { name, usedPercent = 0, resetsAt } of limits) {
    const isNear = usedPercent >= NEAR_PERCENT && usedPercent < 100;
    if (!isNear || !claimWarning(draft, `near ${payer} ${name}`, resetsAt)) continue;
    addNotice(draft, 'warning', nearLimitNotice(label, { name, usedPercent, resetsAt }, draft.world.timeZone?.()));
  }
  if (!extraUsage) return;
  const { endsAt } = extraUsage;
  const text = extraUsageNotice(label, endsAt, draft.world.timeZone?.());
  if (claimWarning(draft, `extra ${payer} ${id}`, endsAt)) addNotice(draft, 'warning', text);
  if (claimWarning(draft, `extra ${payer}`, endsAt))
    draft.facts.push({ type: 'alert', at: draft.now, alert: { kind: 'extra_usage', text } });
}

/** True once for each key and window, across all threads and restarts. */
function claimWarning(draft: Draft, key: string, endsAt?: number): boolean {
  const { now } = draft;
  const end = endsAt && endsAt > now ? endsAt : undefined;
  const warnedUntil = draft.world.warnedUntil?.(key) ?? 0;
  if (warnedUntil > now && (end ?? now) < warnedUntil + RESET_DRIFT_MS) return false;
  draft.facts.push({ type: 'warned', at: now, key, until: end ?? now + DEFAULT_WINDOW_MS });
  return true;
}

function addNotice(draft: Draft, level: 'info' | 'warning', text: string): void {
  // If a message was just sent, its turn is about to start, and the notice belongs in that turn.
  const atOnce = !draft.state.queue.some(({ state }) => state === 'sent');
  const id = `account-${draft.now}-${draft.nextSeq()}`;
  addItem(draft, { id, kind: 'notice', status: 'completed', level, text }, { atOnce });
}
