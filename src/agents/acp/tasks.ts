// Tracks the running subagents and background work, and how to stop each of them.
import type { NewTask, TaskEnd } from '../../protocol/events.ts';
import { END_WORDS } from '../common/cause.ts';
import { type Fields, string } from '../common/fields.ts';
import { addNotice, type Host } from './frames.ts';
import type { Turns } from './turns.ts';

export type Call = [method: string, params: Fields];

interface Running extends NewTask {
  /** This is unset if the agent has no call that stops the task. */
  stop?: Call;
  isBackground?: boolean;
  isStopping?: boolean;
}

export class Tasks {
  readonly #host: Host;
  readonly #turns: Turns;
  readonly #running = new Map<string, Running>();

  constructor(host: Host, turns: Turns) {
    this.#host = host;
    this.#turns = turns;
  }

  isRunning(id: string): boolean {
    return this.#running.has(id);
  }

  start(task: NewTask, stop?: Call): void {
    if (this.#running.has(task.id)) return;
    this.#running.set(task.id, { ...task, stop });
    this.#host.emit({ type: 'task.started', task });
  }

  noteBackground(id: unknown): void {
    const task = this.#running.get(string(id) ?? '');
    if (task) task.isBackground = true;
  }

  /** Returns the call that stops the task, and marks it, since a stopped command looks like a finished one. */
  stopping(id: string, isStopping = true): Call | undefined {
    const task = this.#running.get(id);
    if (task?.stop) task.isStopping = isStopping;
    else if (task)
      addNotice(
        this.#host,
        'warning',
        'That task cannot be stopped alone. Ask the agent to end it, or use Stop everything.',
      );
    return task?.stop;
  }

  end(id: string, end: { status: TaskEnd; summary?: string; output?: string }): void {
    const task = this.#running.get(id);
    if (!task) return;
    this.#running.delete(id);
    const status = task.isStopping ? 'stopped' : end.status;
    const name = task.kind === 'shell' ? `\`${task.title}\`` : task.title;
    if (!task.parentId && (task.isBackground || !this.#turns.isOpen))
      this.#turns.mayWake(id, `${name} ${END_WORDS[status]}`);
    this.#host.emit({ type: 'task.ended', id, ...end, status });
  }
}
