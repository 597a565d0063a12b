import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Delivery, Notification } from '../../protocol/notifications.ts';
import { daemon } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { wholeNumber } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { ago, clockTime, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, print, report } from '../text/output.ts';
import { table } from '../text/table.ts';

export function define(program: Command): void {
  const group = addGroup(program, 'notifications', 'list or test notifications');
  add(group, 'list', 'list the latest (the default)', list, { isDefault: true })
    .alias('ls')
    .option('-n, --limit <count>', 'how many (default: 30)', wholeNumber(1, 200));
  add(group, 'test', 'send one to every command, webhook and browser', test);
}

async function list(options: JsonOption & { limit?: number }): Promise<void> {
  const { notifications } = await (await daemon()).call('listNotifications', { limit: options.limit });
  if (options.json) return report(options, { notifications });
  if (!notifications.length) return note('There are no notifications yet.');
  const rows = notifications.map((each) => [
    ago(each.at),
    shortId(each.threadId ?? ''),
    excerpt(each.title, 30),
    outcomeOf(each),
    excerpt(each.text),
  ]);
  print(...(await table(rows, ['WHEN', 'THREAD', 'TITLE', 'SENT', 'TEXT'])));
  const failures = notifications.flatMap(({ deliveries }) => deliveries.filter(hasFailed).map(deliveryLine));
  if (failures.length) note('', ...new Set(failures));
}

async function test(options: JsonOption): Promise<void> {
  const notification = await (await daemon()).call('testNotification');
  const { deliveries } = notification;
  report(options, notification, ...deliveries.map(deliveryLine));
  if (deliveries.some(hasFailed)) process.exitCode = 1;
  if (deliveries.length) return;
  const next = 'Add "notify" to the config, or turn them on in the web app.';
  throw new AfterturnError('not_found', `No command, webhook or browser gets notifications. ${next}`);
}

const hasFailed = ({ error }: Delivery) => error !== undefined;

function outcomeOf({ withheld, deliveries }: Notification): string {
  if (withheld && !deliveries.length) return paint.dim(`no, ${withheld}`);
  if (!deliveries.length) return paint.dim('to open pages');
  const sent = `${deliveries.filter(({ state }) => state === 'sent').length} of ${deliveries.length}`;
  return deliveries.some(hasFailed) ? paint.red(sent) : sent;
}

function deliveryLine({ to, error, next }: Delivery): string {
  if (error === undefined) return `${paint.green('✓')} ${oneLine(to)}`;
  return `${paint.red('✗')} ${oneLine(`${to}: ${error}`)}${next ? ` Next try at ${clockTime(next.at)}.` : ''}`;
}
