import type { Command } from 'commander';
import { costParts, costSum } from '../../client/cost.ts';
import { accountText } from '../../protocol/account.ts';
import type { Thread } from '../../protocol/records.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import type { ThreadCost } from '../../protocol/usage.ts';
import { add } from '../grammar.ts';
import { importedThread } from '../ids.ts';
import { Feed } from '../live/feed.ts';
import { Subscription } from '../live/subscription.ts';
import { wholeNumber, withVerbose } from '../options.ts';
import { headerLines } from '../render/items.ts';
import { STATUS_PAINT } from '../render/paints.ts';
import { Printer } from '../render/printer.ts';
import { howToAnswer, requestLines } from '../render/requests.ts';
import {
  aimLines,
  heldLines,
  limitHint,
  runningTasks,
  runningTurn,
  servingLines,
  statusText,
  workRows,
} from '../render/status.ts';
import { Screen } from '../terminal/screen.ts';
import { oneLine } from '../text/clean.ts';
import { clockTime, dollars, dotted, excerpt, shortId, tokens } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';

export function define(program: Command): void {
  withVerbose(add(program, 'show [thread]', 'print a thread as it is now', show)).option(
    '-n, --turns <count>',
    'how many of the latest turns',
    wholeNumber(1, 200),
    10,
  );
}

async function show(name: string | undefined, options: JsonOption & { turns: number; verbose?: boolean }) {
  const { client, threadId, summary } = await importedThread(name);
  const { turns } = options;
  if (options.json) return report(options, await client.call('getThread', { threadId, turns }));
  const [{ command }, { schedules }, cost] = await Promise.all([
    client.call('getResumeCommand', { threadId }),
    client.call('listSchedules', { threadId }),
    client.call('getCost', { threadId }),
  ]);
  const printer = new Printer(new Screen(process.stdout), options);
  const subscription = new Subscription(client, threadId, { turns });
  const feed = new Feed(subscription.follower, (event) => printer.handle(event));
  printer.print('mark', [...headerLines(summary), oneLine(summary.title)]);
  try {
    await subscription.run(feed, ({ thread }) => {
      printer.endProse();
      printPresent(printer, thread, schedules, cost);
      if (command) printer.print('mark', [paint.dim(`In the agent's terminal: ${oneLine(command)}`)], true);
      subscription.end();
    });
  } finally {
    printer.screen.close();
  }
}

function printPresent(printer: Printer, thread: Thread, schedules: Schedule[], cost: ThreadCost): void {
  const { id, status, context } = thread;
  printer.print('work', aimLines(thread), true);
  printer.print('work', workRows(runningTurn(thread)?.items ?? [], runningTasks(thread)), true);
  for (const request of thread.requests) {
    const lines = requestLines(request, thread.tasks, printer.layout.columns);
    printer.print('work', [...lines, ...howToAnswer(request, id)], true);
  }
  const waiting = thread.queue.map(({ state, text }) => `${STATUS_PAINT[state](state)}  ${excerpt(text)}`);
  printer.print('work', [...waiting, ...heldLines(thread)], true);
  const { failure } = thread.turns.at(-1) ?? {};
  const isStranded = failure?.code === 'usage_limit' && !schedules.some(({ afterLimit }) => afterLimit);
  const hint = isStranded ? [limitHint(id, failure.resetsAt)] : [];
  printer.print('work', [...schedules.map(scheduleLine), ...hint], true);
  const window = context?.windowTokens ? ` of ${tokens(context.windowTokens)}` : '';
  const sum = costSum(cost, dollars);
  const facts = dotted(
    thread.archived && 'archived',
    context && `context ${tokens(context.usedTokens)}${window}`,
    sum && (cost.costUsd ? `${sum} in all` : `cost ${sum}`),
    thread.hasEarlierTurns && `earlier turns: add --turns, or \`afterturn export ${shortId(id)}\``,
  );
  printer.print('mark', [dotted(STATUS_PAINT[status](statusText(thread)), facts && paint.dim(facts))], true);
  printer.print(
    'mark',
    servingLines(thread).map((line) => `  ${line}`),
  );
  if (thread.account) printer.print('mark', [paint.dim(`  Paid by: ${oneLine(accountText(thread.account))}`)]);
  const parts = costParts(cost, dollars);
  const isPlain = parts.length === 1 && cost.agents[0]?.agent === thread.agent && sum === dollars(cost.costUsd ?? 0);
  if (!isPlain)
    printer.print(
      'mark',
      parts.map((part) => paint.dim(`  ${oneLine(part)}`)),
    );
}

function scheduleLine({ paused, nextAt, cron, text }: Schedule): string {
  return `${paint.dim('scheduled')}  ${dotted(paused ? 'paused' : clockTime(nextAt), cron && oneLine(cron), excerpt(text))}`;
}
