// Puts each of the details above the composer into a few words.
import { CalendarClock, ChartGantt, Gauge, GitBranch, Globe, ListChecks, type LucideIcon, Target } from 'lucide-react';
import type { Task, ThreadSummary } from '../../protocol/records.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { t } from '../language/text.ts';
import type { useBranchStanding } from '../merge/standing.ts';
import type { Tone } from '../ui/marks.tsx';

export interface Fact {
  icon: LucideIcon;
  text: string;
  /** It stands in for `text` where the line is crowded. */
  short?: string | number;
  tone?: Tone;
  /** The fact's own row stays open. */
  needsUser?: boolean;
}

export function branchFact(
  { branchStatus, merge }: ThreadSummary,
  standing: ReturnType<typeof useBranchStanding>,
): Fact | undefined {
  if (!standing.isShown) return undefined;
  const icon = GitBranch;
  const { state, ahead = 0, behind = 0, uncommitted = 0 } = branchStatus ?? {};
  if (standing.isUnderWay)
    return { icon, text: merge?.goal === 'merge' ? t('Merging') : t('Updating'), tone: 'running' };
  if (standing.failed || state === 'conflict') return { icon, text: t('Conflicts'), needsUser: true };
  if (state === 'merged') return { icon, text: t('Merged'), tone: 'good' };
  const counts = [
    ahead && [t('{ahead, number} ahead', { ahead }), `↑${ahead}`],
    behind && [t('{behind, number} behind', { behind }), `↓${behind}`],
    uncommitted && [t('{uncommitted, number} uncommitted', { uncommitted }), `±${uncommitted}`],
  ].filter((count) => !!count);
  return { icon, text: counts.map(([text]) => text).join(', '), short: counts.map(([, short]) => short).join(' ') };
}

export function serverFact({ devServer, ports }: ThreadSummary): Fact | undefined {
  const icon = Globe;
  if (devServer?.status === 'exited') return { icon, text: t('Server ended'), needsUser: !!devServer.exitCode };
  const port = devServer?.url ? new URL(devServer.url).port : ports?.[0]?.port;
  if (port) return { icon, text: `localhost:${port}`, short: `:${port}` }; // not translated: an address
  return devServer && devServer.status !== 'stopped' ? { icon, text: t('Starting…'), tone: 'running' } : undefined;
}

export function aimFact({ check, goal }: ThreadSummary): Fact | undefined {
  const needsUser = [check?.state, goal?.state].some((state) => state === 'gave_up' || state === 'paused');
  if (check?.state === 'passed')
    return { icon: ListChecks, text: t('Check passed'), short: '✓', tone: 'good', needsUser };
  if (check && check.state !== 'stopped') {
    const { round, maxRounds } = check;
    const text = t('Check {round} of {maxRounds}', { round, maxRounds });
    return { icon: ListChecks, text, short: `${round}/${maxRounds}`, needsUser };
  }
  return goal && { icon: Target, text: goal.state === 'reached' ? t('Goal reached') : t('Goal'), needsUser };
}

export function counterFact({ unattended }: ThreadSummary): Fact | undefined {
  if (!unattended) return undefined;
  const { turns, maxTurns, pause } = unattended;
  const text = t('{turns} of {maxTurns} turns', { turns, maxTurns });
  return { icon: Gauge, text, short: `${turns}/${maxTurns}`, needsUser: !!pause };
}

export function tasksFact(tasks: Task[]): Fact | undefined {
  if (!tasks.length) return undefined;
  const icon = ChartGantt;
  const running = tasks.filter(({ status }) => status === 'running');
  const failed = tasks.filter(({ status }) => status === 'failed' || status === 'lost');
  const { length: count } = [running, failed, tasks].find(({ length }) => length) ?? tasks;
  const needsUser = running.some(({ waits }) => waits);
  const values = { icon, short: t('{count, plural, one {# task} other {# tasks}}', { count }), needsUser };
  if (running.length)
    return { ...values, text: t('{count, plural, one {# task} other {# tasks}} running', { count }), tone: 'running' };
  if (failed.length)
    return { ...values, text: t('{count, plural, one {# task} other {# tasks}} failed', { count }), tone: 'bad' };
  return { ...values, text: t('{count, plural, one {# task} other {# tasks}} ended', { count }) };
}

export function schedulesFact(schedules: Schedule[]): Fact | undefined {
  const count = schedules.length;
  if (!count) return undefined;
  const needsUser = schedules.some(({ lastRun }) => lastRun?.outcome === 'failed');
  const tone = schedules.some(({ paused }) => paused) ? 'waiting' : undefined;
  return { icon: CalendarClock, text: t('{count, number} scheduled', { count }), short: count, tone, needsUser };
}
