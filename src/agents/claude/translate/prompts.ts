// Tracks the prompts that do not come from the user: task notifications, fired schedules and other agents' messages.
import type { Schedules, StoppedSchedule } from './schedules.ts';
import type { FrameOf, LifecycleFrame, ResultFrame, WakeupSource } from './signals.ts';
import type { Tasks } from './tasks.ts';
import { textOf } from './tools.ts';
import type { Turns } from './turns.ts';
import type { Wakes } from './wakes.ts';

interface Parts {
  turns: Turns;
  tasks: Tasks;
  schedules: Schedules;
  wakes: Wakes;
}

export class Prompts {
  /** The stopped schedules that contribute to the prompt that is starting. */
  stopped: StoppedSchedule[] = [];
  /** True if the prompt consists only of stopped schedules, so it must be blocked. */
  refused = false;
  readonly #parts: Parts;
  /** One entry for each command in the next prompt: the source for a schedule, or `undefined` for a message. */
  #starting: (WakeupSource | undefined)[] = [];

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  lifecycle({ state, wakeup_source }: LifecycleFrame): void {
    if (state === 'started' && !this.#parts.turns.isOpen) this.#starting.push(wakeup_source);
  }

  submitted(prompt: string): void {
    const { turns, tasks, schedules, wakes } = this.#parts;
    const starting = this.#starting.splice(0);
    const sources = starting.filter((source) => source !== undefined);
    this.stopped = sources.length ? schedules.fired(sources, prompt) : [];
    this.refused = this.stopped.length > 0 && this.stopped.length === starting.length;
    if (starting.length) return;
    for (const taskId of notifiedTaskIds(prompt)) {
      const isEnd = wakes.read((wake) => wake.taskId === taskId);
      if (!isEnd) wakes.note({ taskId, text: `${tasks.labelOf(taskId)} reported` });
    }
    // A notification that is read during a turn belongs to that turn, and must not become the cause of the next.
    if (turns.isOpen) wakes.joined();
  }

  /** Handles input that Claude echoes. A task's notification is echoed only when it joins a running turn. */
  echoed({ origin, message }: FrameOf<'user'>): void {
    if (origin?.kind !== 'task-notification') return this.#explain(origin);
    const taskIds = notifiedTaskIds(textOf(message.content));
    const { runId } = origin;
    this.#parts.wakes.absorbed((wake) => (runId ? wake.runId === runId : taskIds.includes(wake.taskId ?? '')));
  }

  segmentEnded({ origin }: ResultFrame): void {
    this.stopped = [];
    this.refused = false;
    this.#starting = [];
    this.#explain(origin);
  }

  #explain(origin: ResultFrame['origin']): void {
    const { turns, tasks, wakes } = this.#parts;
    if (origin?.kind === 'task-notification' && origin.runId) wakes.read((wake) => wake.runId === origin.runId);
    else if (origin?.kind === 'peer') {
      const { senderTaskId: taskId } = origin;
      wakes.note({ taskId, text: `${taskId ? tasks.labelOf(taskId) : 'Another session'} sent a message` });
    } else return;
    turns.explain();
  }
}

function notifiedTaskIds(text: string): string[] {
  return [...text.matchAll(/<task-notification>\s*<task-id>([\w-]+)<\/task-id>/g)].flatMap((match) => match[1] ?? []);
}
