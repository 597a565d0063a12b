import type { Command } from 'commander';
import { History } from '../../client/history.ts';
import type { Item, Task } from '../../protocol/records.ts';
import { hasTranscript, TASK_KINDS } from '../../protocol/task-kinds.ts';
import { retryingCall } from '../daemon.ts';
import { CommandError } from '../exit.ts';
import { findTask, listTasks } from '../find-task.ts';
import { add } from '../grammar.ts';
import { type Named, namedThread, shortener } from '../ids.ts';
import { Display, type DisplayOptions } from '../live/display.ts';
import { RequestPrompter } from '../live/request-prompter.ts';
import { Subscription } from '../live/subscription.ts';
import { TaskFeed } from '../live/task-feed.ts';
import { withVerbose } from '../options.ts';
import { STATUS_PAINT } from '../render/paints.ts';
import { workRows } from '../render/status.ts';
import { oneLine } from '../text/clean.ts';
import { dotted, elapsed, excerpt } from '../text/format.ts';
import { note, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';

interface TasksOptions extends DisplayOptions {
  follow?: boolean;
  all?: boolean;
  devServer?: boolean;
}

export function define(program: Command): void {
  withVerbose(add(program, 'tasks [thread] [task]', "list tasks, or print one's output or transcript", tasks))
    .option('-f, --follow', 'follow the task until it ends')
    .option('-a, --all', 'list the tasks of every turn, not only of the latest 200')
    .option('--dev-server', 'mark the task as a dev server, which the thread does not wait for')
    .option('--no-dev-server', 'mark the task as work that the thread waits for');
}

async function tasks(name: string | undefined, prefix: string | undefined, options: TasksOptions) {
  const named = await namedThread(name);
  if (options.devServer !== undefined) return mark(named, prefix, options.devServer, options);
  if (prefix === undefined) return printTree(await listTasks(named, () => !options.all), options);
  const history = new History(retryingCall(named.client), named.threadId);
  const task = await history.wholeTask(await findTask(named, prefix));
  if (task.threadId && !options.json) note(`It is a thread of its own: afterturn show ${task.threadId}`);
  if (!options.json || options.follow) return printTask(named, task, options);
  const items: Item[] = [];
  for await (const item of history.wholeItems({ taskId: task.id })) items.push(item);
  report(options, { ...task, items });
}

async function mark(named: Named, prefix: string | undefined, isDevServer: boolean, options: TasksOptions) {
  if (prefix === undefined) throw new CommandError('usage', 'Name the task to mark. `afterturn tasks` lists them.');
  const { id, title } = await findTask(named, prefix);
  await named.client.call('updateTask', { threadId: named.threadId, taskId: id, isDevServer });
  const what = isDevServer ? 'a dev server, so the thread does not wait for it' : 'work that the thread waits for';
  report(options, { id, isDevServer }, `"${excerpt(title)}" is ${what}.`);
}

async function printTree(list: Task[], options: TasksOptions): Promise<void> {
  const short = shortener(list);
  const children = new Map<string | undefined, Task[]>(list.map(({ id }) => [id, []]));
  children.set(undefined, []);
  for (const task of list) (children.get(task.parentId) ?? children.get(undefined))?.push(task);
  const rowsBelow = (parentId: string | undefined, indent: string): string[][] =>
    (children.get(parentId) ?? []).flatMap((task, index, siblings) => {
      const isLast = index === siblings.length - 1;
      const [branch, trunk] = parentId === undefined ? ['', ''] : isLast ? ['└─ ', '   '] : ['├─ ', '│  '];
      const title = `${paint.dim(indent + branch)}${excerpt(task.title)}${task.progress ? paint.dim(`  ${excerpt(task.progress)}`) : ''}`;
      const status = task.waits ? STATUS_PAINT.waiting('waiting') : STATUS_PAINT[task.status](task.status);
      const row = [oneLine(short(task.id)), task.isDevServer ? 'dev server' : task.kind, status, elapsed(task), title];
      return [row, ...rowsBelow(task.id, indent + trunk)];
    });
  const header = ['ID', 'KIND', 'STATUS', 'TIME', 'TITLE'];
  await reportList(
    options,
    { tasks: list },
    { header, rows: rowsBelow(undefined, ''), empty: 'This thread has no tasks.' },
  );
}

/** Prints a subagent's transcript, a delegated thread's report, or any other task's output. */
async function printTask({ client, threadId }: Named, task: Task, options: TasksOptions): Promise<void> {
  const display = new Display(hasTranscript(task.kind) ? 'transcript' : 'text', options);
  const show = display.show.bind(display);
  const subscription = new Subscription(client, threadId, {});
  const prompter = new RequestPrompter(client, display.printer, show, display.dialog);
  display.remark([`${task.kind} ${excerpt(task.title, 200)}`, ...(task.detail ? [excerpt(task.detail, 500)] : [])]);
  const feed = new TaskFeed(subscription.follower, show, task);
  if (options.follow) display.open(() => workRows([], [feed.task]));
  try {
    await subscription.run(feed, ({ thread, changes }) => {
      if (!options.follow || feed.task.status !== 'running') return subscription.end();
      prompter.closeAnswered(thread, changes);
      prompter.showNew({ ...thread, requests: thread.requests.filter(({ taskId }) => taskId === task.id) });
    });
    const { status, summary, kind } = feed.task;
    if (TASK_KINDS[kind].content === 'report' && summary) show({ type: 'output', taskId: task.id, text: summary });
    display.printer.endProse();
    if (options.json) show({ type: 'task.ended', task: feed.task });
    else
      display.remark([
        dotted(status, elapsed(feed.task), TASK_KINDS[kind].content === 'output' && summary && excerpt(summary, 500)),
      ]);
  } finally {
    prompter.close();
    display.close();
  }
}
