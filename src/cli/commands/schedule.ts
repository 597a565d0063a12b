import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { localTimeZone } from '../../system/clock.ts';
import { withApproval } from '../approval.ts';
import { daemon, withRetries } from '../daemon.ts';
import { fromEveryMachine } from '../every-machine.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread, pick } from '../ids.ts';
import { STOP_FLAG, type StopOption, withStopOffer } from '../in-the-way.ts';
import { draft, readText, upload } from '../message.ts';
import { type CheckOptions, checkOf, withCheck, withPrompt } from '../options.ts';
import { oneLine } from '../text/clean.ts';
import { clockTime, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';
import { type MomentOptions, momentOf, withMoment } from '../when.ts';

interface WhenOptions extends TrustOptions, MomentOptions, CheckOptions {
  newThread?: true;
  setup?: string | false;
  cron?: string;
  timeZone?: string;
  attach?: string[];
}

export function define(program: Command): void {
  const trust = ['--trust', 'trust the folder without asking'] as const;
  const group = addGroup(program, 'schedule', 'send messages later, or repeatedly');
  add(group, 'list [thread]', 'list them (the default)', list, { isDefault: true }).alias('ls');
  withCheck(withWhen(withPrompt(add(group, 'add <thread>', 'schedule a message', addSchedule))))
    .option('--new-thread', "start a thread in a new worktree each time, with this thread's project and agent")
    .option('--setup <command>', "the setup command of those worktrees; naming the repository's own approves it")
    .option('--no-setup', "do not run the repository's setup command");
  withWhen(add(group, 'edit <schedule> [prompt...]', 'change its text or time', edit));
  add(group, 'pause <schedule>', 'send nothing until it is resumed', pause);
  add(group, 'resume <schedule>', 'let it run again', resume).option(...trust);
  add(group, 'rm <schedule>', 'remove it', remove);
  const command = add(program, 'carry-on <thread>', 'continue after a usage limit resets', carryOn);
  withMoment(command, ['agent'])
    .option('--agent <name>', 'switch to this agent and continue now')
    .option('--mode <mode>', "that agent's permission mode; by default one that allows no more")
    .option(...STOP_FLAG)
    .option(...trust);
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
  const check = checkOf(options);
  const { id, text, files } = await draft(words, options.attach);
  const { client, threadId, summary } = await namedThread(name);
  const attachments = await upload(client, threadId, files);
  const input = { threadId, id, text, attachments, at, cron, timeZone, check, newThread: options.newThread };
  const create = (answer?: string | false) =>
    withRetries(() => client.call('createSchedule', { ...input, setup: answer ?? options.setup }));
  const approved = () => withApproval({ name: 'setup', isOptional: true }, options, create);
  reportSchedule(options, await withTrust(client, summary, options, approved));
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

async function carryOn(
  name: string,
  options: WhenOptions & StopOption & { agent?: string; mode?: string },
): Promise<void> {
  const { client, threadId, summary } = await namedThread(name);
  const input = { threadId, agent: options.agent, mode: options.mode, at: momentOf(options) };
  const answer = await withStopOffer({ client, threadId }, options, () =>
    withTrust(client, summary, options, () => client.call('carryOn', input)),
  );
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

function everywhere(client: Client): Promise<Schedule[]> {
  return fromEveryMachine(
    client,
    'schedules',
    async (machine) => (await client.call('listSchedules', { machine })).schedules,
  );
}

function wordsOf({ text, attachments = [], newThread }: Schedule): string {
  return [...(newThread ? ['(in a new thread)'] : []), ...attachments.map(({ name }) => `[${name}]`), text].join(' ');
}
