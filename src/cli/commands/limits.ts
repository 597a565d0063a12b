import { type Command, InvalidArgumentError } from 'commander';
import type { Input } from '../../protocol/inputs.ts';
import type { ThreadLimits } from '../../protocol/unattended.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { wholeNumber } from '../options.ts';
import { pauseLines } from '../render/status.ts';
import { oneLine } from '../text/clean.ts';
import { dollars, shortId } from '../text/format.ts';
import { type JsonOption, report } from '../text/output.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

interface LimitOptions extends JsonOption {
  turns?: number;
  threadCost?: number;
  dayCost?: number;
  reserve?: number;
  extraUsage?: boolean;
  atReset?: boolean;
  fallbackAgent?: string;
  defaults?: true;
}

export function define(program: Command): void {
  add(program, 'limits [thread]', "show or set the limits of a thread's automatic work", limits)
    .option('--turns <count>', 'automatic turns since you last wrote', wholeNumber(1, 1_000_000))
    .option('--thread-cost <usd>', 'the cost of the thread and its delegated work', parseUsd)
    .option('--day-cost <usd>', "today's cost of all threads on its machine", parseUsd)
    .option('--reserve <percent>', "the share of a plan's window to keep for yourself", wholeNumber(0, 99))
    .option('--extra-usage', 'let automatic work run on paid extra usage')
    .option('--no-extra-usage', 'pause before paid extra usage')
    .option('--at-reset', "go on when the plan's window or the day resets")
    .option('--no-at-reset', 'wait for you, even after a reset')
    .option('--fallback-agent <name>', 'go on with this agent at a limit of the plan')
    .option('--defaults', "go back to the config's value for each limit that is not given");
  add(program, 'go-on [thread]', 'continue automatic work that is paused at a limit', goOn)
    .option('--agent <name>', 'switch to this agent first')
    .option('--mode <mode>', "that agent's permission mode; by default one that allows no more")
    .option('--trust', 'trust the folder without asking');
}

function parseUsd(text: string): number {
  if (/^\$?\d*\.?\d+$/.test(text) && Number(text.replace('$', '')) > 0) return Number(text.replace('$', ''));
  throw new InvalidArgumentError('Give an amount in US dollars above zero, such as 5 or 0.50.');
}

async function limits(name: string | undefined, options: LimitOptions): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const otherwise = options.defaults && null;
  const change: Input<'setLimits'> = {
    maxTurns: options.turns ?? otherwise,
    threadUsd: options.threadCost ?? otherwise,
    dayUsd: options.dayCost ?? otherwise,
    reservePercent: options.reserve ?? otherwise,
    extraUsage: options.extraUsage ?? otherwise,
    resumeAtReset: options.atReset ?? otherwise,
    fallbackAgent: options.fallbackAgent ?? otherwise,
  };
  const answer = Object.values(change).some((value) => value !== undefined)
    ? await client.call('setLimits', { threadId, ...change })
    : await client.call('getLimits', { threadId });
  const { summary } = await namedThread(threadId);
  const shared = answer.threadId === threadId ? [] : [`It shares the limits of thread ${shortId(answer.threadId)}.`];
  report(options, answer, shared, limitLines(answer), pauseLines(summary));
}

function limitLines(used: ThreadLimits): string[] {
  const set = { ...used.defaults, ...used.own };
  const cost = (usd: number, hasUnknown: boolean, max?: number) =>
    `${dollars(usd)}${hasUnknown ? ' + unknown' : ''}${max ? ` of ${dollars(max)}` : ', no limit'}`;
  const next = [set.fallbackAgent && `with ${oneLine(set.fallbackAgent)}`, set.resumeAtReset && 'at the reset'];
  return [
    `Automatic turns  ${used.turns} of ${set.maxTurns}`,
    `Thread's cost    ${cost(used.threadUsd, used.hasUnknownThreadCost, set.threadUsd)}`,
    `Today's cost     ${cost(used.dayUsd, used.hasUnknownDayCost, set.dayUsd)}`,
    `Kept for you     ${set.reservePercent ?? 0}% of each window of the plan`,
    `Extra usage      ${set.extraUsage ? 'allowed' : 'not allowed'}`,
    `Goes on          ${next.filter(Boolean).join(', or else ') || 'when you say so'}`,
  ];
}

async function goOn(name: string | undefined, options: TrustOptions & { agent?: string; mode?: string }) {
  const { client, threadId, summary } = await namedThread(name);
  const pause = summary.unattended?.pause;
  const input = { threadId, pauseId: pause?.id, agent: options.agent, mode: options.mode };
  const thread = await withTrust(client, summary, options, () => client.call('goOn', input));
  const again = pauseLines(thread);
  const follow = `Going on. Follow with \`afterturn watch ${shortId(threadId)}\`.`;
  report(options, thread, `It was paused: ${oneLine(pause?.reason ?? '')}`, again.length ? again : follow);
}
