import { type Command, Option } from 'commander';
import type { Share, Totals, UsageReport } from '../../protocol/usage.ts';
import { localTimeZone } from '../../system/clock.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { wholeNumber } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { ago, clockTime, counted, dollars, shownPath, tokens } from '../text/format.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';

const BAR_CELLS = 20;
const GROUPS = { day: 'days', project: 'projects', agent: 'agents', model: 'models' } as const;
type Group = keyof typeof GROUPS;

export function define(program: Command): void {
  add(program, 'usage', 'show tokens, cost and plan limits', usage)
    .option('--days <count>', 'how many days to show, ending today', wholeNumber(1, 366), 30)
    .addOption(new Option('--by <what>', 'only this table').choices(['day', 'project', 'agent', 'model']))
    .option('--machine <name>', 'show the usage on the named machine')
    .option('--time-zone <zone>', 'the time zone in which days begin (default: yours)');
}

async function usage(
  options: JsonOption & { days: number; by?: Group; timeZone?: string; machine?: string },
): Promise<void> {
  const { days, by, machine, timeZone = localTimeZone() } = options;
  const found = await (await daemon()).call('getUsage', { days, timeZone, machine });
  if (options.json) return report(options, found);
  const { total, limits } = found;
  if (found.agents.length) {
    print(paint.bold(`${tokens(total.tokens)} tokens in ${counted(days, 'day')}. Cost: ${costOf(total)}`));
    for (const group of by ? [by] : (Object.keys(GROUPS) as Group[]))
      print('', ...(await chart(group, found[GROUPS[group]])));
  } else note(`No agent has reported any usage in ${counted(days, 'day')}.`);
  if (limits.length) print('', ...(await table(limits.map(limitRow), ['PLAN LIMIT', 'USED', 'RESETS', 'REPORTED'])));
}

function chart(group: Group, shares: Share[]): Promise<string[]> {
  const max = Math.max(1, ...shares.map((share) => share.tokens));
  const rows = shares
    .filter((share) => share.tokens || share.costUsd)
    .map((share) => [
      group === 'project' ? shownPath(share.name) : oneLine(share.name),
      tokens(share.inputTokens),
      tokens(share.outputTokens),
      tokens(share.cacheReadTokens + share.cacheWriteTokens),
      costOf(share),
      paint.magenta('━'.repeat(Math.ceil((BAR_CELLS * share.tokens) / max))),
    ]);
  return table(rows, [group.toUpperCase(), 'IN', 'OUT', 'CACHE', 'COST', '']);
}

function costOf({ costUsd, unpricedTokens }: Totals): string {
  return costUsd === null ? 'unknown' : `${dollars(costUsd)}${unpricedTokens ? ' + unknown' : ''}`;
}

function limitRow({ agent, name, usedPercent, resetsAt, reportedAt }: UsageReport['limits'][number]): string[] {
  const used = usedPercent === undefined ? 'unknown' : `${Math.round(usedPercent)}%`;
  return [oneLine(`${agent}, ${name}`), used, resetsAt ? clockTime(resetsAt) : 'unknown', ago(reportedAt)];
}
