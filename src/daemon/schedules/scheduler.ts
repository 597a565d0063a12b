import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Schedule, ScheduleRun } from '../../protocol/schedules.ts';
import { Alarm } from '../../system/alarm.ts';
import { MAX_TIMER_MS } from '../../system/clock.ts';
import { derivedId } from '../../system/derived-id.ts';
import { statusOf } from '../../thread/status.ts';
import type { Calls, Core } from '../core/feature.ts';
import { newThreadInput, passOnLimits } from './new-thread.ts';

/** A smaller step back is only the usual correction of a clock that runs fast. */
const SET_BACK_MS = 60_000;

const patterns = () => import('./cron.ts');

/** A schedule makes the same calls as a user, so that all their checks apply, folder trust above all. */
export type Sender = Pick<Calls, 'sendMessage' | 'resumeQueue' | 'catchUp' | 'createThread' | 'deleteThread'>;

type Parts = Pick<Core, 'store' | 'engine' | 'feed' | 'clock' | 'log'> & { alerted(): void };

/** Sends each scheduled message when it is due. A message's id is derived from its time, so a run is never sent twice. */
export class Scheduler {
  readonly #parts: Parts;
  readonly #alarm: Alarm;
  #sender?: Sender;
  #isRunning = false;
  /** The clock's time at the last check. It starts as Infinity, because the clock may have gone back before the start. */
  #checkedAt = Infinity;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#alarm = new Alarm(parts.clock, () => void this.#runSoonest());
    parts.engine.onEffect('pauseSchedules', (threadId) => this.#pauseAll(threadId));
  }

  start(sender: Sender): void {
    this.#sender = sender;
    this.#plan();
  }

  close(): void {
    this.#sender = undefined;
    this.#alarm.set(undefined);
  }

  save(schedule: Schedule): Schedule {
    this.#parts.store.schedules.write(schedule);
    this.#changed(schedule);
    return schedule;
  }

  delete(schedule: Schedule): void {
    this.#parts.store.schedules.delete(schedule.id);
    this.#changed(schedule);
  }

  #pauseAll(threadId: string): void {
    for (const schedule of this.#parts.store.schedules.list(threadId))
      if (!schedule.paused) this.save({ ...schedule, paused: true });
  }

  #changed({ threadId }: Schedule): void {
    this.#parts.feed.announce({ type: 'schedules', threadId });
    this.#plan();
  }

  #plan(leastMs = 0): void {
    const { store, clock } = this.#parts;
    const soonest = this.#sender && !this.#isRunning && store.schedules.soonest();
    this.#alarm.set(soonest ? Math.max(soonest.nextAt, clock.now() + leastMs) : undefined);
  }

  async #runSoonest(): Promise<void> {
    const { clock, log } = this.#parts;
    let pauseMs = 0;
    this.#isRunning = true;
    try {
      if (clock.now() < this.#checkedAt - SET_BACK_MS) await this.#bringForward();
      this.#checkedAt = clock.now();
      const first = this.#due();
      // The user may have continued the session in the agent's own terminal.
      if (first?.afterLimit) await this.#sender?.catchUp({ threadId: first.threadId });
      const schedule = this.#due();
      if (schedule && schedule.id === first?.id) await this.#run(schedule);
    } catch (error) {
      log('a schedule could not run; trying again', error);
      pauseMs = MAX_TIMER_MS;
    }
    this.#isRunning = false;
    this.#plan(pauseMs);
  }

  #due(): Schedule | undefined {
    const soonest = this.#sender && this.#parts.store.schedules.soonest();
    return soonest && soonest.nextAt <= this.#parts.clock.now() ? soonest : undefined;
  }

  /** Plans runs again after the clock was set back. Otherwise they would wait until the wrong time came. */
  async #bringForward(): Promise<void> {
    const { store, clock } = this.#parts;
    if (!store.schedules.list().some(({ cron }) => cron)) return;
    const { nextRun } = await patterns();
    for (const schedule of this.#sender ? store.schedules.list() : []) {
      const nextAt = schedule.cron && !schedule.paused && nextRun(schedule.cron, schedule.timeZone, clock.now());
      if (nextAt && nextAt < schedule.nextAt) this.save({ ...schedule, nextAt });
    }
  }

  async #run(due: Schedule): Promise<void> {
    const { store, clock, engine } = this.#parts;
    const messageId = derivedId(`${due.id} ${due.nextAt}`);
    const { head } = engine.state(due.threadId);
    const targetId = due.newThread ? derivedId(`${messageId} thread`) : due.threadId;
    const wasSent = store.records.find(targetId, 'message', messageId) !== undefined;
    // The thread was continued in another way, so this message is not needed.
    if (due.afterLimit && !wasSent && head.lastTurn?.status !== 'failed') return this.delete(due);
    const reason = wasSent ? undefined : this.#reasonToSkip(due);
    const result = reason ? { outcome: 'skipped' as const, reason } : await this.#send(due, targetId, messageId);
    // The next run is counted from now, so that all missed runs together send one message.
    const nextAt = due.cron && (await patterns()).nextRun(due.cron, due.timeZone, Math.max(clock.now(), due.nextAt));

    // It may have been changed or deleted meanwhile.
    const schedule = this.#sender && store.schedules.get(due.id);
    if (!schedule || schedule.nextAt !== due.nextAt) return;
    const isSent = result.outcome === 'sent';
    if (isSent && !nextAt) return this.delete(schedule);
    this.save({
      ...schedule,
      nextAt: nextAt || due.nextAt,
      paused: schedule.paused || !nextAt || head.archived,
      lastRun: { dueAt: due.nextAt, ...result },
      lastMessageId: isSent ? messageId : schedule.lastMessageId,
      lastThreadId: isSent && due.newThread ? targetId : schedule.lastThreadId,
    });
    // A schedule that keeps failing for the same reason causes only one notification.
    if (result.outcome !== 'failed' || (due.cron && result.reason === due.lastRun?.reason)) return;
    const text = `A scheduled message was not sent. ${result.reason}`;
    store.notifications.add({ kind: 'failed', at: clock.now(), threadId: head.id, title: head.title, text });
    this.#parts.alerted();
  }

  #reasonToSkip({ threadId, lastMessageId, lastThreadId }: Schedule): string | undefined {
    const { head, queue } = this.#parts.engine.state(threadId);
    if (head.archived) return 'The thread is archived.';
    const last = lastThreadId && this.#parts.engine.find(lastThreadId);
    if (last && statusOf(last) !== 'idle') return 'The thread of its last run was still at work.';
    return queue.some(({ id }) => id === lastMessageId) ? 'Its last message was still waiting.' : undefined;
  }

  async #send(schedule: Schedule, threadId: string, id: string): Promise<Omit<ScheduleRun, 'dueAt'>> {
    const { text, attachments, check, afterLimit, newThread } = schedule;
    const { engine } = this.#parts;
    const sender = this.#sender as Sender;
    try {
      if (newThread) {
        const { head } = engine.state(schedule.threadId);
        await sender.createThread(newThreadInput(head, schedule, threadId));
        passOnLimits(engine, schedule, threadId);
      }
      await sender.sendMessage(
        { threadId, id, text, attachments, check },
        undefined,
        schedule.cron ? { automatic: true } : {},
      );
      if (afterLimit) await sender.resumeQueue({ threadId, only: 'failed' });
      return { outcome: 'sent' };
    } catch (error) {
      if (error instanceof AfterturnError && ['disk_full', 'bad_store'].includes(error.code)) throw error;
      // A refused message leaves no empty thread behind.
      const made = newThread ? engine.find(threadId) : undefined;
      if (made && !made.head.lastTurn && !made.queue.length) await sender.deleteThread({ threadId });
      return { outcome: 'failed', reason: messageOf(error) };
    }
  }
}
