import { isResumable } from '../../protocol/changes.ts';
import type { Activity, Item, ItemOf, Message, Task, Thread, ThreadSummary } from '../../protocol/records.ts';
import { lastChars } from '../../protocol/text.ts';
import type { Pause } from '../../protocol/unattended.ts';
import { oneLine } from '../text/clean.ts';
import { clockTime, counted, dotted, duration, elapsed, excerpt, shortId } from '../text/format.ts';
import { paint } from '../text/output.ts';
import { outputLines, toolTitle } from './items.ts';

const MAX_ROWS = 4;
const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
export const SPINNER_MS = 120;

export function runningTurn(thread: Thread) {
  const turn = thread.turns.at(-1);
  return turn?.status === 'running' ? turn : undefined;
}

export function runningTasks(thread: Thread): Task[] {
  return thread.tasks.filter(({ status }) => status === 'running');
}

export function isBusy(thread: Thread): boolean {
  return runningTurn(thread) !== undefined || thread.queue.some(({ state }) => state !== 'held');
}

export function activityText(activity: Activity): string {
  const until = (time: number) => duration(time - Date.now() + 999);
  switch (activity.kind) {
    case 'retrying': {
      const { attempt, maxAttempts, retryAt, reason } = activity;
      const count = attempt ? ` (attempt ${attempt}${maxAttempts ? ` of ${maxAttempts}` : ''})` : '';
      return `Retrying${retryAt && retryAt > Date.now() ? ` in ${until(retryAt)}` : ''}${count}: ${excerpt(reason)}`;
    }
    case 'rate_limited':
      return `Rate limited${activity.resetsAt ? ` for ${until(activity.resetsAt)}` : ''}: ${excerpt(activity.reason)}`;
    case 'compacting':
      return 'Compacting the conversation';
    case 'silent':
      return `No output for ${duration(Date.now() - activity.since)}`;
    case 'stopping':
      return 'Stopping';
  }
}

export function statusText(thread: Thread): string {
  const turn = runningTurn(thread);
  const tasks = runningTasks(thread).filter(({ isDevServer }) => !isDevServer).length;
  if (thread.requests.length) return 'Waiting for an answer';
  if (thread.activity) return activityText(thread.activity);
  if (turn) return turn.items.at(-1)?.kind === 'reasoning' ? 'Thinking' : 'Working';
  if (thread.status === 'running') return 'Waiting for the agent to begin';
  if (thread.unattended?.pause) return 'Paused at a limit';
  if (thread.continuationDue) return 'The agent is about to continue';
  if (thread.check?.state === 'checking')
    return `Running the check, round ${thread.check.round} of ${thread.check.maxRounds}`;
  if (thread.agentAtRest) return `Waiting for ${counted(tasks, 'trigger')}`;
  return tasks ? `Waiting for ${counted(tasks, 'background task')}` : 'Idle';
}

/** The state of the thread's check, of its agent's own goal, and of its automatic turns. */
export function aimLines(thread: Thread): string[] {
  const { check, goal, unattended } = thread;
  const round = check && `round ${check.round} of ${check.maxRounds}`;
  return [
    check &&
      dotted(
        `Check \`${excerpt(check.command)}\``,
        check.state.replace('_', ' '),
        round,
        check.state !== 'passed' && (check.reason ?? check.lastResult),
      ),
    goal &&
      dotted(`Goal "${excerpt(goal.objective)}"`, goal.state, goal.round && `round ${goal.round}`, goal.lastResult),
    unattended && `Automatic turns: ${unattended.turns} of ${unattended.maxTurns}`,
  ]
    .flatMap((line) => (line ? excerpt(line, 400) : []))
    .concat(pauseLines(thread));
}

export function pauseLines({ id, unattended }: ThreadSummary): string[] {
  return unattended?.pause ? describePause(id, unattended.pause) : [];
}

export function describePause(threadId: string, { reason, ended = '', resumesAt }: Pause): string[] {
  const later = resumesAt ? ` Otherwise it goes on at ${clockTime(resumesAt)}.` : '';
  return [
    oneLine(`Automatic work is paused. ${reason} ${ended}`.trim()),
    `Continue with \`afterturn go-on ${shortId(threadId)}\`.${later}`,
  ];
}

export function spinner(): string {
  return paint.cyan(SPINNER.charAt(Math.floor(Date.now() / SPINNER_MS) % SPINNER.length));
}

export function statusRow(thread: Thread, keys: string): string {
  const turn = runningTurn(thread);
  const waiting = (state: Message['state']) => thread.queue.filter((message) => message.state === state).length;
  const [queued, held] = [waiting('queued'), waiting('held')];
  const { turns, maxTurns } = thread.unattended ?? {};
  const automatic = turns && `automatic turn ${turns} of ${maxTurns}`;
  const more = dotted(turn && elapsed(turn), automatic, queued && `${queued} queued`, held && `${held} paused`, keys);
  const text = thread.activity ? paint.yellow(statusText(thread)) : statusText(thread);
  return `${thread.status === 'idle' ? paint.dim('○') : spinner()} ${text}${more && paint.dim(` · ${more}`)}`;
}

/** Tools and tasks in progress, each with its latest line. */
export function workRows(items: Item[], tasks: Task[]): string[] {
  const begunBy = new Set(tasks.map(({ itemId }) => itemId));
  const isAtWork = (item: Item) => item.kind === 'tool' && item.status === 'running' && !begunBy.has(item.id);
  const work = [...(items.filter(isAtWork) as ItemOf<'tool'>[]), ...tasks];
  if (work.length <= MAX_ROWS + 1) return work.map(workRow);
  return [...work.slice(0, MAX_ROWS).map(workRow), paint.dim(`  and ${work.length - MAX_ROWS} more`)];
}

function workRow(work: ItemOf<'tool'> | Task): string {
  const [head, progress] =
    work.kind === 'tool'
      ? [`${paint.cyan('○')} ${toolTitle(work)}`]
      : [`${paint.magenta('◇')} ${work.kind} ${excerpt(work.title, 60)}`, work.progress];
  const now = progress ?? outputLines(lastChars(work.output ?? '', 1000)).at(-1);
  return `${head}  ${paint.dim(dotted(elapsed(work), now && excerpt(now, 200)))}`;
}

/** A delegated thread's requests appear only in that thread, so the parent's output points the user to it. */
export function askingChildLines(thread: Thread): string[] {
  return thread.tasks.flatMap(({ waits, title, threadId = '' }) =>
    waits ? `"${excerpt(title, 40)}" waits for an answer. See \`afterturn show ${shortId(threadId)}\`.` : [],
  );
}

export function resumeHint(threadId: string): string {
  return `Resume the queue with \`afterturn queue resume ${shortId(threadId)}\`.`;
}

export function limitHint(threadId: string, resetsAt?: number): string {
  const command = `afterturn carry-on ${shortId(threadId)}`;
  const later = resetsAt
    ? `\`${command}\` continues after the limit resets, at ${clockTime(resetsAt)}`
    : `\`${command} --in 1h\` continues later`;
  return `${later}; with --agent NAME, another agent continues now.`;
}

export function heldLines({ id, queue }: Thread): string[] {
  const held = queue.filter(isResumable);
  if (!held.length) return [];
  const reason = oneLine(held[0]?.heldReason ?? '');
  return [`${counted(held.length, 'message')} paused${reason ? `: ${reason}` : '.'}`, resumeHint(id)];
}

export function servingLines({ ports }: Thread): string[] {
  return ports ? [`Serving on ${ports.map(({ port }) => `http://localhost:${port}`).join(', ')}`] : [];
}

/** Lists what is still running, for a command that exits before the thread is idle. */
export function leftBehindLines(thread: Thread): string[] {
  const id = shortId(thread.id);
  const tasks = runningTasks(thread);
  const what = [isBusy(thread) && 'the turn', ...tasks.slice(0, 3).map((task) => `"${excerpt(task.title, 40)}"`)];
  if (tasks.length > 3) what.push(`${tasks.length - 3} more`);
  if (!what.some(Boolean)) return [];
  return [
    `Still running: ${what.filter(Boolean).join(', ')}.`,
    `Follow with \`afterturn watch ${id}\`, or end with \`afterturn stop ${id} --all\`.`,
  ];
}
