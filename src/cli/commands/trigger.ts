import { randomUUID } from 'node:crypto';
import { type Command, InvalidArgumentError } from 'commander';
import type { Client } from '../../client/client.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { COMMAND_WARNING } from '../../protocol/project-commands.ts';
import { daemon, withRetries } from '../daemon.ts';
import { fromEveryMachine } from '../every-machine.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread, pick } from '../ids.ts';
import { parseMoment } from '../local-time.ts';
import { readText } from '../message.ts';
import { durationOf, parseDuration } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { clockTime, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';
import { type MomentOptions, momentOf, withMoment } from '../when.ts';

interface AddOptions extends TrustOptions, MomentOptions {
  until?: string;
  every?: number;
  file?: string;
  after?: string;
  url?: true;
  ends?: number;
}

export function define(program: Command): void {
  const group = addGroup(program, 'trigger', 'wake an agent when something happens');
  add(group, 'list [thread]', 'list those that are waiting (the default)', list, { isDefault: true }).alias('ls');
  const command = add(group, 'add <thread> [text...]', 'wake the agent once, with this text', addTrigger)
    .option('--until <command>', `when this command succeeds. ${COMMAND_WARNING}`)
    .option('--every <time>', 'how often to run that command (default: 30s)', parseDuration)
    .option('--file <path>', "when this file changes; a relative path starts at the thread's folder")
    .option('--after <thread>', 'when this other thread has finished')
    .option('--url', 'when a secret URL, which is printed, is posted to');
  withMoment(command, [])
    .option('--ends <time>', 'stop waiting after this long, or at this date (default: 7d)', parseEnd)
    .option('--trust', 'trust the folder without asking');
  add(group, 'stop <trigger>', 'stop waiting', stop).alias('rm');
}

function parseEnd(text: string): number {
  if (text.includes(':')) return parseMoment(text);
  const ms = durationOf(text);
  if (ms > 0) return Math.round(Date.now() + ms);
  throw new InvalidArgumentError('Give a time such as 2h, 30d or "2030-01-31 09:00".');
}

async function addTrigger(name: string, words: string[], options: AddOptions): Promise<void> {
  const { until, every, file, after, url, ends } = options;
  const at = momentOf(options);
  if ([until, file, after, url, at].filter((given) => given !== undefined).length !== 1)
    throw new AfterturnError('invalid_input', 'Give one of --until, --file, --after, --url, --at and --in.');
  if (every && until === undefined) throw new AfterturnError('invalid_input', '--every goes with --until.');
  const text = await readText(words);
  const { client, threadId, summary } = await namedThread(name);
  const afterThreadId = after === undefined ? undefined : (await namedThread(after)).threadId;
  const everyMs = every && Math.round(every);
  const input = { threadId, id: randomUUID(), text, until, everyMs, file, at, afterThreadId, url, expiresAt: ends };
  const task = await withTrust(client, summary, options, () => withRetries(() => client.call('createTrigger', input)));
  const { id, title, trigger } = task;
  const added = `Added trigger ${shortId(id)}: ${oneLine(title)}. It ends at ${clockTime(trigger?.expiresAt ?? 0)}.`;
  // With --url, stdout has only the URL, so that a script can capture it.
  if (trigger?.on === 'url' && !options.json) note(added);
  report(options, task, trigger?.on === 'url' ? trigger.url : added);
  if (until && !options.json) note(paint.dim(`Afterturn runs the command. ${COMMAND_WARNING}`));
}

async function list(name: string | undefined, options: JsonOption): Promise<void> {
  const named = name === undefined ? undefined : await namedThread(name);
  const triggers = named
    ? (await named.client.call('listTriggers', { threadId: named.threadId })).triggers
    : await everywhere(await daemon());
  const rows = triggers.map(({ threadId, task: { id, title, progress, trigger } }) => [
    shortId(id),
    shortId(threadId),
    trigger ? clockTime(trigger.expiresAt) : '',
    excerpt(title),
    trigger?.on === 'command' && trigger.needsApproval ? paint.yellow('needs approval') : excerpt(progress ?? ''),
  ]);
  const remarks = triggers.flatMap(({ task: { id, trigger } }) =>
    trigger?.on === 'url' ? `${shortId(id)} waits for a POST to ${trigger.url}` : [],
  );
  const header = ['ID', 'THREAD', 'ENDS', 'TITLE', 'STATE'];
  await reportList(options, { triggers }, { header, rows, empty: 'No trigger is waiting.', remarks });
}

async function stop(prefix: string, options: JsonOption): Promise<void> {
  const client = await daemon();
  const { id, threadId, title } = pick(prefix, {
    noun: 'waiting trigger',
    entries: (await everywhere(client)).map(({ threadId, task: { id, title } }) => ({ id, threadId, title })),
    describe: (entry) => entry.title,
    listedBy: 'afterturn trigger',
  });
  await withRetries(() => client.call('stopTask', { threadId, taskId: id }));
  report(options, { id, threadId }, `Stopped: ${excerpt(title)}`);
}

function everywhere(client: Client) {
  return fromEveryMachine(
    client,
    'triggers',
    async (machine) => (await client.call('listTriggers', { machine })).triggers,
  );
}
