// Claude's own schedules, as tasks, so that its process is not released before they fire. ACP has no list of them, but under
// protocol 1 claude-agent-acp 0.117 passes on the whole result of each call that makes or deletes one.
import { type Fields, fields, number, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import type { Surroundings } from './frames.ts';
import type { Tasks } from './tasks.ts';

/** A session has one timed wake-up, and each call replaces the last. */
const WAKEUP = 'wakeup';

export class Schedules {
  readonly #around: Surroundings;
  readonly #tasks: Tasks;
  /** By Claude's id. `endsAt` is when a single one fires, or a recurring one expires. */
  readonly #live = new Map<string, { taskId: string; endsAt: number }>();

  constructor(around: Surroundings, tasks: Tasks) {
    this.#around = around;
    this.#tasks = tasks;
  }

  get nextEnd(): number {
    return Math.min(...[...this.#live.values()].map(({ endsAt }) => endsAt));
  }

  take(call: Fields, itemId: string): void {
    const { toolName, toolResponse } = fields(fields(call._meta).claudeCode);
    if (!toolResponse) return;
    const result = fields(toolResponse);
    const id = string(result.id);
    if (toolName === 'CronDelete') this.#end(result.endedLoopWakeup ? WAKEUP : (id ?? ''), 'stopped');
    if (toolName === 'CronCreate' && id) {
      const expiresAt = this.#around.now() + (number(result.maxAgeMs) || Infinity);
      const endsAt = result.recurring ? expiresAt : number(result.nextFireAt);
      this.#start(id, oneLine(string(result.humanSchedule) ?? 'A schedule'), itemId, endsAt);
    }
    if (toolName === 'ScheduleWakeup') {
      this.#end(WAKEUP, 'stopped');
      if (!result.stopped) this.#start(WAKEUP, 'A timed wake-up', itemId, number(result.scheduledFor));
    }
  }

  tick(): void {
    for (const [id, { endsAt }] of this.#live) if (endsAt <= this.#around.now()) this.#end(id, 'completed');
  }

  #start(id: string, title: string, itemId: string, endsAt?: number): void {
    if (!endsAt || this.#live.has(id)) return;
    const taskId = this.#around.newId();
    this.#live.set(id, { taskId, endsAt });
    this.#tasks.start({ id: taskId, kind: 'schedule', title, itemId });
  }

  #end(id: string, status: 'completed' | 'stopped'): void {
    const taskId = this.#live.get(id)?.taskId;
    this.#live.delete(id);
    if (taskId) this.#tasks.end(taskId, { status });
  }
}
