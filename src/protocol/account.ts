import type { Account } from './records.ts';
import { zonedTime } from './time-zone.ts';
import type { PlanLimit } from './usage.ts';
import { t } from './wording.ts';

export function accountText({ kind, label, user }: Account): string {
  const account = user ? `${label} (${user})` : label;
  return kind === 'api_key' ? t('{account}, billed per token', { account }) : account;
}

/** The email address is left out, because timelines get exported and shared. */
export function accountNotice(account: Account, hasChanged: boolean): string {
  const payer = accountText({ ...account, user: undefined });
  return [hasChanged && 'The account has changed.', `Paid by: ${payer}.`, account.note].filter(Boolean).join(' ');
}

export function nearLimitNotice(
  agent: string,
  { name, usedPercent = 0, resetsAt }: PlanLimit,
  timeZone?: string,
): string {
  const reset = resetsAt ? ` It resets at ${zonedTime(resetsAt, timeZone)}.` : '';
  return `You have used ${Math.round(usedPercent)}% of ${agent}'s limit for ${name}.${reset}`;
}

export function extraUsageNotice(agent: string, endsAt?: number, timeZone?: string): string {
  const reset = endsAt ? ` The plan's limit resets at ${zonedTime(endsAt, timeZone)}.` : '';
  return `${agent} is on paid extra usage, which is billed on top of your plan.${reset}`;
}
