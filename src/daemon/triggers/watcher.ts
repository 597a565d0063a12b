// Looks for the events that triggers wait for. It stores nothing: what it watches follows from the threads' tasks.
import { messageOf } from '../../protocol/errors.ts';
import type { Item } from '../../protocol/records.ts';
import type { TriggerOn } from '../../protocol/triggers.ts';
import { Alarm } from '../../system/alarm.ts';
import type { ThreadState } from '../../thread/state.ts';
import { statusOf, type WaitingTrigger, waitingTriggers } from '../../thread/status.ts';
import type { Core } from '../core/feature.ts';
import type { Poll, PollResult } from './polls.ts';
import { retryMs, type SubmitParts } from './retry.ts';
import { brief, expired, fired, shownPath, type TriggerEnded } from './wording.ts';

const FILE_EVERY_MS = 3000;

export type WatcherParts = SubmitParts &
  Pick<Core, 'engine' | 'store'> & {
    poll(poll: Poll): Promise<PollResult>;
    fileVersion(path: string): Promise<string>;
  };

interface Watch {
  threadId: string;
  cwd: string;
  task: WaitingTrigger;
  /** The time of the next look. */
  dueAt: number;
  /** Set during a look. */
  looking?: AbortController;
  /** What was found, until the thread has stored it. */
  ending?: { input: TriggerEnded; failures: number };
}

export class TriggerWatcher {
  readonly #parts: WatcherParts;
  readonly #alarm: Alarm;
  readonly #byThread = new Map<string, Watch[]>();
  #isClosed = false;

  constructor(parts: WatcherParts) {
    this.#parts = parts;
    this.#alarm = new Alarm(parts.clock, () => this.#lookAtDue());
  }

  /** Call it for each thread that may have triggers, and again after each change of any thread. */
  follow(threadId: string, state: ThreadState | undefined): void {
    const known = this.#byThread.get(threadId) ?? [];
    const tasks = state ? waitingTriggers(state) : [];
    const cwd = state?.head.cwd ?? '';
    const watches = tasks.map((task) => {
      const watch = known.find((old) => old.task.id === task.id);
      return watch ? Object.assign(watch, { task, cwd }) : { threadId, cwd, task, dueAt: 0 };
    });
    for (const old of known) if (!watches.includes(old) || needsApproval(old)) stopLooking(old);
    if (watches.length) this.#byThread.set(threadId, watches);
    else this.#byThread.delete(threadId);

    const waiters = !state || statusOf(state) === 'idle' ? this.#waitersOf(threadId) : [];
    // The end is noted at once, because the other thread may be at work again by the next look.
    for (const watch of waiters) this.#found(watch, this.#threadEnd(watch, threadId, state));
    if (known.length || watches.length || waiters.length) this.#setAlarm();
  }

  close(): void {
    this.#isClosed = true;
    this.#alarm.set(undefined);
  }

  #all(): Watch[] {
    return [...this.#byThread.values()].flat();
  }

  #waitersOf(threadId: string): Watch[] {
    return this.#all().filter(({ task: { trigger } }) => trigger.on === 'thread' && trigger.threadId === threadId);
  }

  #setAlarm(): void {
    const times = this.#isClosed ? [] : this.#all().map(nextTimeOf);
    this.#alarm.set(times.length ? Math.min(...times) : undefined);
  }

  #lookAtDue(): void {
    const now = this.#parts.clock.now();
    for (const watch of this.#all()) {
      const { trigger } = watch.task;
      // The clock may have been set back.
      if (!watch.ending) watch.dueAt = Math.min(watch.dueAt, nextLookOf(watch, now));
      if (!watch.ending && trigger.expiresAt <= now) {
        stopLooking(watch);
        this.#found(watch, expired(watch.task));
      }
      if (nextTimeOf(watch) <= now) void this.#look(watch);
    }
    this.#setAlarm();
  }

  async #look(watch: Watch): Promise<void> {
    const { gate, clock } = this.#parts;
    const looking = new AbortController();
    watch.looking = looking;
    try {
      const found = watch.ending ? undefined : await this.#probe(watch, looking.signal);
      if (looking.signal.aborted || this.#isClosed) return;
      this.#found(watch, found);
      if (watch.ending) await gate.submit(watch.threadId, watch.ending.input);
    } catch (error) {
      const lead = watch.ending ? 'The agent cannot be woken yet. ' : '';
      if (!looking.signal.aborted) this.#report(watch, lead + messageOf(error));
    }
    if (looking.signal.aborted) return;
    watch.looking = undefined;
    watch.dueAt = watch.ending ? clock.now() + retryMs(watch.ending.failures++) : nextLookOf(watch, clock.now());
    this.#setAlarm();
  }

  #found(watch: Watch, input?: TriggerEnded): void {
    if (!input || watch.ending) return;
    watch.ending = { input, failures: 0 };
    watch.dueAt = 0;
  }

  async #probe(watch: Watch, signal: AbortSignal): Promise<TriggerEnded | undefined> {
    const { task } = watch;
    const { trigger } = task;
    switch (trigger.on) {
      case 'command':
        return this.#poll(watch, trigger, signal);
      case 'file':
        if ((await this.#parts.fileVersion(trigger.path)) === trigger.version) return undefined;
        return fired(task, `${shownPath(watch.cwd, trigger.path)} changed`);
      case 'time':
        return trigger.at <= this.#parts.clock.now() ? fired(task, 'The set time came') : undefined;
      case 'thread':
        return this.#threadEnd(watch, trigger.threadId, this.#parts.engine.find(trigger.threadId));
      case 'url':
      case 'pull_request':
        return undefined;
    }
  }

  async #poll(watch: Watch, { command }: TriggerOn<'command'>, signal: AbortSignal): Promise<TriggerEnded | undefined> {
    const { failure, output } = await this.#parts.poll({ command, cwd: watch.cwd, signal });
    if (!failure) return fired(watch.task, `\`${brief(command)}\` succeeded`, output());
    if (!signal.aborted) this.#report(watch, `The last try ${failure}`, output);
    return undefined;
  }

  #threadEnd({ task }: Watch, threadId: string, state: ThreadState | undefined): TriggerEnded | undefined {
    if (!state) return fired(task, 'The thread that this one waited for was deleted');
    const { lastTurn, title, check } = state.head;
    if (!lastTurn || statusOf(state) !== 'idle') return undefined;
    const result = check && check.state !== 'passed' ? 'its check did not pass' : lastTurn.status;
    const how = result === 'completed' ? 'finished' : `ended (${result})`;
    // An agent may not read threads that it did not start.
    const reply = task.trigger.byAgent ? undefined : this.#lastReply(threadId, lastTurn.id);
    return fired(task, `"${brief(title)}" ${how}`, reply);
  }

  #lastReply(threadId: string, turnId: string): string | undefined {
    const { entries } = this.#parts.store.records.items(threadId, { turnId }, { count: 20 });
    return entries.findLast((item): item is Item & { kind: 'text' } => item.kind === 'text')?.text;
  }

  /** A try that ends as the last one did costs no write. */
  #report({ threadId, task }: Watch, progress: string, output?: () => string): void {
    if (progress === task.progress || this.#isClosed) return;
    try {
      this.#parts.engine.act(threadId, { type: 'triggerProgress', id: task.id, progress, output: output?.() });
    } catch (error) {
      this.#parts.log('cannot record the progress of a trigger', error);
    }
  }
}

function needsApproval({ task: { trigger }, ending }: Watch): boolean {
  return trigger.on === 'command' && trigger.needsApproval === true && !ending;
}

function stopLooking(watch: Watch): void {
  watch.looking?.abort();
  watch.looking = undefined;
}

function nextTimeOf(watch: Watch): number {
  const { task, dueAt, looking, ending } = watch;
  return Math.min(looking || needsApproval(watch) ? Infinity : dueAt, ending ? Infinity : task.trigger.expiresAt);
}

/** Looks fall on multiples of their interval, so that the daemon does many at once and sleeps in between. */
function nextLookOf({ task: { trigger } }: Watch, now: number): number {
  if (trigger.on === 'time') return trigger.at;
  if (trigger.on === 'thread' || trigger.on === 'url' || trigger.on === 'pull_request') return Infinity;
  const everyMs = trigger.on === 'command' ? trigger.everyMs : FILE_EVERY_MS;
  return (Math.floor(now / everyMs) + 1) * everyMs;
}
