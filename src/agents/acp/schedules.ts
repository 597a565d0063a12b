// Shows Claude's schedules as tasks, so that its process is kept running until they fire. ACP has no list of schedules,
// but under protocol 1, claude-agent-acp 0.117 forwards the result of each call that creates or deletes one.
import { type Fields, fields, number, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import type { Host } from './frames.ts';
import type { Tasks } from './tasks.ts';

/** The key for the session's only timed wake-up. Each new wake-up replaces the previous one. */
const WAKEUP = 'wakeup';

export class Schedules {
  readonly #host: Host;
  readonly #tasks: Tasks;
  /** The schedules by Claude's id. `endsAt` is when a one-time schedule fires, or when a recurring one expires. */
  readonly #live = new Map<string, { taskId: string; endsAt: number }>();
  readonly #reported = new Set<string>();
  /** The calls that may have made a schedule, and whose result was not forwarded. */
  readonly #unreported = new Set<string>();

  constructor(host: Host, tasks: Tasks) {
    this.#host = host;
    this.#tasks = tasks;
  }

  get nextEnd(): number {
    return Math.min(...[...this.#live.values()].map(({ endsAt }) => endsAt));
  }

  get mayHaveUnreported(): boolean {
    return this.#unreported.size > 0;
  }

  take(call: Fields, itemId: string): void {
    const { toolName, toolResponse } = fields(fields(call._meta).claudeCode);
    const schedules = toolName === 'CronCreate' || toolName === 'ScheduleWakeup';
    const isShown = this.#reported.has(itemId);
    if (schedules && !toolResponse && !isShown && call.status !== 'failed') this.#unreported.add(itemId);
    else if (toolResponse || call.status === 'failed') this.#unreported.delete(itemId);
    if (!toolResponse) return;
    if (schedules) this.#reported.add(itemId);
    const result = fields(toolResponse);
    const id = string(result.id);
    if (toolName === 'CronDelete') this.#end(result.endedLoopWakeup ? WAKEUP : (id ?? ''), 'stopped');
    if (toolName === 'CronCreate' && id) {
      const expiresAt = this.#host.now() + (number(result.maxAgeMs) || Infinity);
      const endsAt = result.recurring ? expiresAt : number(result.nextFireAt);
      this.#start(id, oneLine(string(result.humanSchedule) ?? 'A schedule'), itemId, endsAt);
    }
    if (toolName === 'ScheduleWakeup') {
      this.#end(WAKEUP, 'stopped');
      if (!result.stopped) this.#start(WAKEUP, 'A timed wake-up', itemId, number(result.scheduledFor));
    }
  }

  tick(): void {
    for (const [id, { endsAt }] of this.#live) if (endsAt <= this.#host.now()) this.#end(id, 'completed');
  }

  #start(id: string, title: string, itemId: string, endsAt?: number): void {
    if (!endsAt || this.#live.has(id)) return;
    const taskId = this.#host.newId();
    this.#live.set(id, { taskId, endsAt });
    this.#tasks.start({ id: taskId, kind: 'schedule', title, itemId });
  }

  #end(id: string, status: 'completed' | 'stopped'): void {
    const taskId = this.#live.get(id)?.taskId;
    this.#live.delete(id);
    if (taskId) this.#tasks.end(taskId, { status });
  }
}
