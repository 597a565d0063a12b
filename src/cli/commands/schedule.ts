import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { localTimeZone } from '../../system/clock.ts';
import { daemon, withRetries } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread, pick } from '../ids.ts';
import { parseMoment, refuseMisreadTimeZone } from '../local-time.ts';
import { draft, readText, upload } from '../message.ts';
import { parseDuration, withPrompt } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { clockTime, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

interface WhenOptions extends TrustOptions {
  at?: number;
  in?: number;
  cron?: string;
  timeZone?: string;
  attach?: string[];
}

const momentOf = (options: WhenOptions) => (options.in ? Math.round(Date.now() + options.in) : options.at);

export function define(program: Command): void {
  const trust = ['--trust', 'trust the folder without asking'] as const;
  const group = addGroup(program, 'schedule', 'send messages later, or repeatedly');
  add(group, 'list [thread]', 'list them (the default)', list, { isDefault: true }).alias('ls');
  withWhen(withPrompt(add(group, 'add <thread>', 'schedule a message', addSchedule)));
  withWhen(add(group, 'edit <schedule> [prompt...]', 'change its text or time', edit));
  add(group, 'pause <schedule>', 'send nothing until it is resumed', pause);
  add(group, 'resume <schedule>', 'let it run again', resume).option(...trust);
  add(group, 'rm <schedule>', 'remove it', remove);
  const command = add(program, 'carry-on <thread>', 'continue after a usage limit resets', carryOn);
  withMoment(command, ['agent'])
    .option('--agent <name>', 'switch to this agent and continue now')
    .option('--mode <mode>', "that agent's permission mode; by default one that allows no more")
    .option(...trust);
}

function withMoment(command: Command, others: string[]): Command {
  return command
    .addOption(
      new Option('--at <time>', 'at 18:30, or at "2030-01-31 09:00"')
        .argParser((text) => parseMoment(text))
        .conflicts(['in', ...others]),
    )
    .addOption(new Option('--in <time>', 'after this long, such as 90m').argParser(parseDuration).conflicts(others))
    .hook('preAction', () => {
      const { at, cron, timeZone } = command.opts();
      if (at || (cron && !timeZone)) refuseMisreadTimeZone();
    });
}

function withWhen(command: Command): Command {
  return withMoment(command, ['cron', 'timeZone'])
    .option('--cron <pattern>', 'repeat on this cron pattern, such as "0 9 * * 1-5"')
    .option('--time-zone <zone>', 'the time zone of the pattern (default: yours)');
}

async function list(name: string | undefined, options: JsonOption): Promise<void> {
  const schedules = name === undefined ? await everywhere(await daemon()) : await ofThread(name);
  const rows = schedules.map((schedule) => [
    shortId(schedule.id),
    shortId(schedule.threadId),
    schedule.paused ? paint.yellow('paused') : clockTime(schedule.nextAt),
    schedule.cron ? oneLine(`${schedule.cron} (${schedule.timeZone})`) : 'once',
    excerpt(wordsOf(schedule)),
  ]);
  const remarks = schedules.flatMap(({ id, lastRun }) =>
    lastRun?.reason ? `${shortId(id)} was not sent at ${clockTime(lastRun.dueAt)}. ${oneLine(lastRun.reason)}` : [],
  );
  const header = ['ID', 'THREAD', 'NEXT', 'REPEATS', 'TEXT'];
  await reportList(options, { schedules }, { header, rows, empty: 'Nothing is scheduled.', remarks });
}

async function addSchedule(name: string, words: string[], options: WhenOptions): Promise<void> {
  const { cron, timeZone = localTimeZone() } = options;
  const at = momentOf(options);
  if (at === undefined && cron === undefined)
    throw new AfterturnError('invalid_input', 'Say when: --at, --in or --cron.');
  const { id, text, files } = await draft(words, options.attach);
  const { client, threadId, summary } = await namedThread(name);
  const attachments = await upload(client, threadId, files);
  const input = { threadId, id, text, attachments, at, cron, timeZone };
  reportSchedule(
    options,
    await withTrust(client, summary, options, () => withRetries(() => client.call('createSchedule', input))),
  );
}

async function edit(prefix: string, words: string[], options: WhenOptions): Promise<void> {
  const { cron, timeZone } = options;
  if (!words.length && (momentOf(options) ?? cron ?? timeZone) === undefined)
    throw new AfterturnError('invalid_input', 'Give a new text, --at, --in, --cron or --time-zone.');
  await update(prefix, options, {
    text: words.length ? await readText(words) : undefined,
    at: momentOf(options),
    cron,
    timeZone,
  });
}

const pause = (prefix: string, options: JsonOption) => update(prefix, options, { paused: true });
const resume = (prefix: string, options: TrustOptions) => update(prefix, options, { paused: false });

async function remove(prefix: string, options: JsonOption): Promise<void> {
  const { client, ids, text } = await find(prefix);
  report(options, await client.call('deleteSchedule', ids), `Removed: ${excerpt(text)}`);
}

async function carryOn(name: string, options: WhenOptions & { agent?: string; mode?: string }): Promise<void> {
  const { client, threadId, summary } = await namedThread(name);
  const input = { threadId, agent: options.agent, mode: options.mode, at: momentOf(options) };
  const answer = await withTrust(client, summary, options, () => client.call('carryOn', input));
  const { schedule } = answer;
  const { mode } = (await namedThread(threadId)).summary.settings;
  const inMode = mode ? ` in the mode ${oneLine(mode)}` : '';
  const said = schedule
    ? `The thread will continue at ${clockTime(schedule.nextAt)}. \`afterturn schedule rm ${shortId(schedule.id)}\` cancels that.`
    : `${options.agent === summary.agent ? 'Continuing' : 'Switched agents, and continuing'}${inMode}. Follow with \`afterturn watch ${shortId(threadId)}\`.`;
  report(options, answer, said);
}

async function update(prefix: string, options: TrustOptions, change: Partial<Schedule> & { at?: number }) {
  const { client, ids } = await find(prefix);
  const { summary } = await namedThread(ids.threadId);
  reportSchedule(
    options,
    await withTrust(client, summary, options, () => client.call('updateSchedule', { ...ids, ...change })),
  );
}

function reportSchedule(options: JsonOption, schedule: Schedule): void {
  const { id, paused, cron, nextAt } = schedule;
  const state = paused ? 'is paused' : `${cron ? 'next ' : ''}runs at ${clockTime(nextAt)}`;
  report(options, schedule, `Schedule ${shortId(id)} ${state}.`);
}

async function find(prefix: string) {
  const client = await daemon();
  const schedule = pick(prefix, {
    noun: 'schedule',
    entries: await everywhere(client),
    describe: wordsOf,
    listedBy: 'afterturn schedule',
  });
  return { client, ids: { threadId: schedule.threadId, scheduleId: schedule.id }, text: wordsOf(schedule) };
}

async function ofThread(name: string): Promise<Schedule[]> {
  const { client, threadId } = await namedThread(name);
  return (await client.call('listSchedules', { threadId })).schedules;
}

/** Lists this machine's schedules, followed by those of each other machine. */
async function everywhere(client: Client): Promise<Schedule[]> {
  const { machines } = await client.call('listMachines');
  const lists = [undefined, ...machines.map(({ name }) => name)].map(async (machine) => {
    try {
      return (await client.call('listSchedules', { machine })).schedules;
    } catch (error) {
      if (!machine) throw error;
      note(`The schedules on ${machine} are left out. ${oneLine(messageOf(error))}`);
      return [];
    }
  });
  return (await Promise.all(lists)).flat();
}

function wordsOf({ text, attachments = [] }: Schedule): string {
  return [...attachments.map(({ name }) => `[${name}]`), text].join(' ');
}
