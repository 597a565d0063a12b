import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Schedule } from '../../protocol/schedules.ts';
import { storedAttachment } from '../../system/attachments.ts';
import { localTimeZone } from '../../system/clock.ts';
import { derivedId } from '../../system/derived-id.ts';
import { refuseEmpty } from '../../thread/queue.ts';
import type { Agents } from '../agents/agents.ts';
import type { Calls, Core, Feature } from '../core/feature.ts';
import type { Notifier } from '../notifications/notifier.ts';
import { requireTrust } from '../trust/trust.ts';
import { prepareNewThreads } from './new-thread.ts';
import { Scheduler, type Sender } from './scheduler.ts';
import { CLOCK_SLACK_MS, requireFutureTime } from './times.ts';

const CARRY_ON = 'A usage limit cut the last turn short. Carry on with what was asked.';

type Parts = Core & { agents: Agents; notifier: Notifier; calls: Sender & Pick<Calls, 'updateThread'> };
type When = { at?: number; cron?: string; timeZone: string };

export function schedulesFeature(parts: Parts) {
  const { store, engine, agents, paths, notifier } = parts;
  const scheduler = new Scheduler({ ...parts, alerted: () => notifier.wake() });

  async function firstRunOf({ at, cron, timeZone }: When): Promise<number> {
    if (cron && at === undefined) return (await import('./cron.ts')).firstRun(cron, timeZone, Date.now());
    if (cron || at === undefined) throw new AfterturnError('invalid_input', 'Give either one time or a cron pattern.');
    return requireFutureTime(at, timeZone);
  }

  /** Folder trust is checked now, while the user can still grant it, and again at each run. */
  function save(schedule: Schedule): Schedule {
    const { threadId, text, attachments = [] } = schedule;
    const { agent, cwd } = engine.state(threadId).head;
    refuseEmpty({ text, attachments });
    if (schedule.newThread && attachments.length)
      throw new AfterturnError(
        'invalid_input',
        'A schedule that starts new threads cannot carry files. Give their paths.',
      );
    if (!schedule.paused) {
      for (const { id } of attachments) storedAttachment(paths.attachments, threadId, id);
      requireTrust(store, agents.get(agent), cwd);
    }
    if (!store.schedules.get(schedule.id) && store.schedules.count() >= LIMITS.schedules)
      throw new AfterturnError('too_large', `There are ${LIMITS.schedules} schedules already. Remove some.`);
    return scheduler.save(schedule);
  }

  function existing(threadId: string, id: string): Schedule {
    const schedule = store.schedules.get(id);
    if (schedule?.threadId === threadId) return schedule;
    throw new AfterturnError('not_found', `This thread has no schedule ${id}. \`afterturn schedule\` lists them.`);
  }

  const calls = {
    listSchedules: ({ threadId }) => ({ schedules: store.schedules.list(threadId) }),

    async createSchedule({
      threadId,
      id = randomUUID(),
      text,
      attachments,
      at,
      cron,
      timeZone = localTimeZone(),
      ...more
    }) {
      const { check, newThread } = more;
      if (more.setup !== undefined && !newThread)
        throw new AfterturnError(
          'invalid_input',
          'A setup command applies only to a schedule that starts new threads.',
        );
      const setup = newThread ? await prepareNewThreads(parts, threadId, more.setup) : undefined;
      const nextAt = await firstRunOf({ at, cron, timeZone });
      if (store.schedules.get(id)) return existing(threadId, id);
      return save({ id, threadId, text, attachments, cron, timeZone, nextAt, paused: false, check, newThread, setup });
    },

    async updateSchedule({ threadId, scheduleId, at, ...change }) {
      const old = existing(threadId, scheduleId);
      const { timeZone = old.timeZone, cron = at === undefined ? old.cron : undefined } = change;
      // Runs that were due during a pause are skipped.
      const resumes = old.paused && change.paused === false;
      const moves = at !== undefined || cron !== old.cron || (cron && (resumes || timeZone !== old.timeZone));
      const movedTo = moves ? await firstRunOf({ at, cron, timeZone }) : undefined;
      const current = existing(threadId, scheduleId);
      const { text = current.text, attachments = current.attachments, paused = current.paused } = change;
      return save({ ...current, text, attachments, paused, cron, timeZone, nextAt: movedTo ?? current.nextAt });
    },

    deleteSchedule({ threadId, scheduleId }) {
      scheduler.delete(existing(threadId, scheduleId));
      return {};
    },

    async carryOn({ threadId, agent, mode, at }) {
      if (mode !== undefined && !agent)
        throw new AfterturnError('invalid_input', 'A mode can be given only together with another agent.');
      const { lastTurn, unattended } = engine.state(threadId).head;
      const turn = lastTurn && store.records.find(threadId, 'turn', lastTurn.id);
      if (turn?.failure?.code !== 'usage_limit' && unattended?.pause)
        throw new AfterturnError(
          'invalid_input',
          'This thread is paused at one of your limits. Use `afterturn go-on`.',
        );
      if (turn?.failure?.code !== 'usage_limit')
        throw new AfterturnError('invalid_input', 'The last turn did not hit a usage limit. Send a message instead.');
      const id = derivedId(`${threadId} after a limit`);
      if (agent) {
        if (at !== undefined)
          throw new AfterturnError('invalid_input', 'Give either a time to carry on at, or an agent to carry on now.');
        await parts.calls.updateThread({ threadId, agent, mode });
        await parts.calls.sendMessage({ threadId, id: derivedId(`${threadId} ${turn.id} ${agent}`), text: CARRY_ON });
        await parts.calls.resumeQueue({ threadId, only: 'failed' });
        const planned = store.schedules.get(id);
        if (planned) scheduler.delete(planned);
        return {};
      }
      const { resetsAt } = turn.failure;
      const chosen = at ?? (resetsAt && Math.max(resetsAt + CLOCK_SLACK_MS, Date.now()));
      if (chosen === undefined)
        throw new AfterturnError('invalid_input', 'The agent did not say when its limit resets. Give a time.');
      const timeZone = localTimeZone();
      const nextAt = await firstRunOf({ at: chosen, timeZone });
      return { schedule: save({ id, threadId, text: CARRY_ON, timeZone, nextAt, paused: false, afterLimit: true }) };
    },
  } satisfies Feature['calls'];
  return { calls, start: () => scheduler.start(parts.calls), stop: () => scheduler.close() } satisfies Feature;
}
