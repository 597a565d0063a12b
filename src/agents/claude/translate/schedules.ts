// Shows cron jobs and timed wake-ups as tasks. Claude has no call that ends one, and restores them on resume. So a
// stopped schedule is remembered here, and each time it fires, its prompt is blocked or the model is told to ignore it.
import type {
  CronCreateOutput,
  CronDeleteOutput,
  ScheduleWakeupOutput,
} from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { TaskEnd } from '../../../protocol/events.ts';
import { oneLine } from '../../common/one-line.ts';
import { type Call, type Cron, type DurableCron, type Host, stringIn, type WakeupSource } from './signals.ts';
import type { Wakes } from './wakes.ts';

interface Schedule {
  /** Claude's id for the schedule. A wake-up has none, so its id is derived from its tool item's id. */
  id: string;
  title: string;
  prompt: string;
  source: WakeupSource;
  recurring: boolean;
  fireAt?: number;
  /** A durable schedule is stored in a project file, and does not appear in the session's list. */
  durable?: boolean;
}

export type StoppedSchedule = Pick<Schedule, 'id' | 'prompt'>;

/** Only the start of a prompt is compared, because Claude's list cuts prompts at 1,000 characters. */
const COMPARED_CHARS = 500;
const HALF_A_CRON_STEP_MS = 30_000;
/** Claude checks its schedules once a second, and only between turns. */
const TICK_MS = 1000;

export class Schedules {
  readonly #host: Host;
  readonly #wakes: Wakes;
  #live: Schedule[] = [];
  #stopped: Schedule[] = [];
  /** Schedules that have fired, but whose prompts wait behind the turn of another that fired in the same tick. */
  #queued: Schedule[] = [];

  constructor(host: Host, wakes: Wakes) {
    this.#host = host;
    this.#wakes = wakes;
  }

  get live(): readonly Pick<Schedule, 'id' | 'durable'>[] {
    return this.#live;
  }

  /** Handles any successful tool call, and ignores those that do not concern schedules. */
  called({ name, input, itemId }: Call, result: unknown): void {
    const prompt = stringIn(input, 'prompt') ?? '';
    if (name === 'CronDelete') {
      const isOfWakeup = (result as CronDeleteOutput | undefined)?.endedLoopWakeup;
      this.#end((one) => (isOfWakeup ? isWakeup(one) : one.id === input.id), 'stopped');
    }
    if (name === 'CronCreate' && result) {
      const { id, humanSchedule, recurring, durable, nextFireAt: fireAt } = result as CronCreateOutput;
      const schedule = { id, title: oneLine(prompt), prompt, recurring, durable, fireAt };
      this.#start({ ...schedule, source: 'schedule_wakeup' }, humanSchedule, itemId);
    }
    if (name === 'ScheduleWakeup' && result) {
      const { scheduledFor: fireAt, clampedDelaySeconds } = result as ScheduleWakeupOutput;
      const title = oneLine(stringIn(input, 'reason') ?? prompt);
      const schedule = { id: `${itemId}-wake`, title, prompt, recurring: false, fireAt };
      // A session has only one wake-up, so each call cancels the previous one, even if it became due in this turn.
      this.#end(isWakeup, 'stopped');
      this.#stopped = this.#stopped.filter((last) => !isWakeup(last));
      if (!input.stop)
        this.#start({ ...schedule, source: 'loop_wakeup' }, `Once, after ${clampedDelaySeconds} s`, itemId);
    }
  }

  /** Syncs with the session's full list at a turn's end, to notice what Claude added, replaced or let expire. */
  listed(crons: Cron[], durable?: DurableCron[]): void {
    const current = crons.map(scheduleOf);
    const isGone = (schedule: Schedule) =>
      schedule.durable
        ? durable?.every(({ id }) => id !== schedule.id) === true
        : !current.some((entry) => isSame(schedule, entry));
    const fired = this.#live.filter((schedule) => isGone(schedule) && !schedule.recurring && this.#isDue(schedule));
    this.#queued.push(...fired);
    if (fired.length) this.#host.emit({ type: 'due', due: true });
    this.#end(isGone, 'completed');
    for (const [at, schedule] of current.entries()) {
      const known = [...this.#live, ...this.#stopped].find((own) => isSame(own, schedule));
      if (known) known.fireAt = schedule.fireAt;
      else this.#start(schedule, crons[at]?.schedule);
    }
    // Durable schedules from an earlier process of this session keep firing in this process.
    for (const cron of durable ?? [])
      if (cron.isOwn) this.#start({ ...scheduleOf(cron), durable: true }, cron.schedule);
  }

  /** The thread already shows an earlier process's schedules as ended, so restored ones are treated as stopped. */
  restored(crons: Cron[]): void {
    this.#stopped = crons.map(scheduleOf);
  }

  stop(id: string): void {
    this.#stopped.push(...this.#end((schedule) => schedule.id === id, 'stopped'));
  }

  /** Schedules that fire together share one prompt, with a line or more each. Returns the stopped ones among them. */
  fired(sources: WakeupSource[], prompt: string): StoppedSchedule[] {
    const fits = (one: Schedule) => sources.includes(one.source) && (isWakeup(one) || isPartOf(prompt, one.prompt));
    // A wake-up matches at any time, because a session has only one and its exact time may not be known yet.
    const isNow = (one: Schedule) => one.durable || isWakeup(one) || this.#isDue(one);
    const candidates = [...this.#queued.filter(fits), ...this.#live.filter((one) => fits(one) && isNow(one))];
    const live = candidates.slice(0, sources.length);
    const stopped = this.#stopped.filter(fits).slice(0, sources.length - live.length);
    this.#queued = this.#queued.filter((one) => !live.includes(one));
    this.#stopped = this.#stopped.filter((one) => one.recurring || !stopped.includes(one));
    if (!live.length && stopped.length < sources.length) this.#wakes.note({ text: firedText(prompt) });
    for (const schedule of live) {
      // Move the time forward, so that a stopped schedule with the same prompt is not mistaken for this one.
      schedule.fireAt = this.#host.now() + HALF_A_CRON_STEP_MS;
      this.#wakes.note({ taskId: schedule.id, text: firedText(schedule.title) });
    }
    if (live.length) this.#host.emit({ type: 'due', due: true });
    this.#end((one) => live.includes(one) && !one.recurring, 'completed');
    return stopped.filter((one) => !live.some((twin) => twin.prompt === one.prompt));
  }

  #isDue({ fireAt = 0 }: Schedule): boolean {
    return fireAt <= this.#host.now() + TICK_MS;
  }

  #start(schedule: Schedule, detail?: string, itemId?: string): void {
    const { id, title } = schedule;
    if (this.#live.some((other) => other.id === id)) return;
    this.#live.push(schedule);
    this.#host.emit({ type: 'task.started', task: { id, kind: 'schedule', title, detail, itemId } });
  }

  #end(matches: (schedule: Schedule) => boolean, status: TaskEnd): Schedule[] {
    const ended = this.#live.filter(matches);
    this.#live = this.#live.filter((schedule) => !ended.includes(schedule));
    for (const { id } of ended) this.#host.emit({ type: 'task.ended', id, status });
    return ended;
  }
}

function scheduleOf({ id, prompt, recurring, loop, next_fire_at: fireAt }: Cron): Schedule {
  return { id, title: oneLine(prompt), prompt, recurring, fireAt, source: loop ? 'loop_wakeup' : 'schedule_wakeup' };
}

const isWakeup = ({ source }: Schedule) => source === 'loop_wakeup';
const firedText = (title: string) => `Schedule "${oneLine(title, 60)}" fired`;

/** A wake-up can be matched only by its time, which Claude moves earlier if it falls on the hour or the half hour. */
function isSame(own: Schedule, entry: Schedule): boolean {
  return own.id === entry.id || (isWakeup(own) && isWakeup(entry) && (entry.fireAt ?? 0) <= (own.fireAt ?? 0));
}

function isPartOf(fired: string, scheduled: string): boolean {
  // A placeholder such as `<<autonomous-loop>>` is replaced by other text when it fires, so it matches any prompt.
  if (scheduled.startsWith('<<')) return true;
  const lines = scheduled.length > COMPARED_CHARS ? scheduled.slice(0, COMPARED_CHARS) : `${scheduled}\n`;
  return `\n${fired}\n`.includes(`\n${lines}`);
}
