import type { Command } from 'commander';
import { isChecking } from '../../protocol/changes.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { isServing } from '../../protocol/is-serving.ts';
import type { Thread } from '../../protocol/records.ts';
import { withRetries } from '../daemon.ts';
import { CommandError } from '../exit.ts';
import { findTask } from '../find-task.ts';
import { add } from '../grammar.ts';
import { currentState, type Named, namedThread } from '../ids.ts';
import { endingLines } from '../in-the-way.ts';
import { Subscription } from '../live/subscription.ts';
import { heldLines, isBusy, leftBehindLines, runningTasks, runningTurn } from '../render/status.ts';
import { confirm } from '../terminal/confirm.ts';
import type { AskOptions } from '../terminal/keyboard.ts';
import { counted, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';

/** This is longer than the time that the daemon gives an agent before it kills the agent's process. */
const STOP_TIMEOUT_MS = 30_000;

export function define(program: Command): void {
  add(program, 'stop <thread> [task]', 'stop the running turn, or one task', stop).option(
    '--all',
    'end every task, process and dev server too',
  );
}

async function stop(name: string, prefix: string | undefined, options: JsonOption & AskOptions & { all?: boolean }) {
  if (prefix !== undefined && options.all) throw new AfterturnError('invalid_input', 'Give a task or --all, not both.');
  const named = await namedThread(name);
  const before = await currentState(named);
  if (options.all && isServing(before)) await warnOfServers(named, options);
  const [outcome, thread] =
    prefix !== undefined ? await stopTask(named, prefix) : await (options.all ? stopAll : stopTurn)(named, before);
  const { id, status, heldMessages } = thread;
  report(options, { id, status, heldMessages }, outcome, ...heldLines(thread), ...leftBehindLines(thread));
}

/** A server is easy to forget, because its thread is idle. With no terminal to ask on, it is only named. */
async function warnOfServers({ client, threadId }: Named, options: JsonOption & AskOptions): Promise<void> {
  const { endings } = await withRetries(() => client.call('previewStop', { threadId, scope: 'all' }));
  const servers = endings.filter(({ kind }) => kind === 'server');
  if (!servers.length) return;
  const about = ['This also ends:', ...endingLines(servers)];
  const isSure = await confirm(options, about, 'Stop everything?', 'Stop everything');
  if (isSure === false) throw new CommandError('stopped', 'Nothing was stopped.');
  if (!isSure && !options.json) note(about.join('\n'));
}

async function stopTurn(named: Named, before: Thread): Promise<[string, Thread]> {
  if (!isBusy(before) && !isChecking(before)) return ['No turn is running.', before];
  const { client, threadId } = named;
  const turnId = runningTurn(before)?.id;
  await withRetries(() => client.call('stop', { threadId, turnId }));
  const hasEnded = (thread: Thread) => (turnId ? runningTurn(thread)?.id !== turnId : !thread.activity);
  return [isBusy(before) ? 'Stopped the turn.' : 'Stopped the check.', await settled(named, hasEnded)];
}

async function stopAll(named: Named): Promise<[string, Thread]> {
  const { client, threadId } = named;
  const { schedules } = await withRetries(() => client.call('listSchedules', { threadId }));
  const due = schedules.filter(({ paused }) => !paused).length;
  const paused = due ? ` Paused ${counted(due, 'schedule')}. See \`afterturn schedule ${shortId(threadId)}\`.` : '';
  await withRetries(() => client.call('stop', { threadId, scope: 'all' }));
  return [`Stopped everything.${paused}`, await settled(named, ({ activity }) => activity?.kind !== 'stopping')];
}

async function stopTask(named: Named, prefix: string): Promise<[string, Thread]> {
  const { client, threadId } = named;
  const task = await findTask(named, prefix);
  await withRetries(() => client.call('stopTask', { threadId, taskId: task.id }));
  const thread = await settled(named, (now) => !runningTasks(now).some(({ id }) => id === task.id));
  const title = `"${excerpt(task.title)}"`;
  return [task.status === 'running' ? `Stopped ${title}.` : `${title} had ended already (${task.status}).`, thread];
}

/** The `stop` call only asks the agent to stop, so this waits until it has. */
async function settled({ client, threadId }: Named, isOver: (thread: Thread) => boolean): Promise<Thread> {
  const subscription = new Subscription(client, threadId, {});
  const advice = `The agent has not stopped yet. \`afterturn stop ${shortId(threadId)} --all\` ends its process.`;
  const timer = setTimeout(() => subscription.end(new CommandError('timeout', advice)), STOP_TIMEOUT_MS);
  await subscription
    .run({ take: ({ thread }) => isOver(thread) }, () => subscription.end())
    .finally(() => clearTimeout(timer));
  return subscription.follower.getState().thread as Thread;
}
