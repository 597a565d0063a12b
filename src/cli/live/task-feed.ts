import type { FollowedThread, ThreadFollower } from '../../client/thread-follower.ts';
import type { ThreadView } from '../../client/thread-view.ts';
import type { Task } from '../../protocol/records.ts';
import { hasTranscript } from '../../protocol/task-kinds.ts';
import type { Emit } from './events.ts';
import { appendOnly, type Source } from './feed.ts';
import { ItemTracker } from './item-tracker.ts';

/** This much of the emitted output is remembered, to find the same place when the output is sent again. */
const ANCHOR_CHARS = 256;

/** Emits the events of a single task: a subagent's transcript, or any other task's output. */
export class TaskFeed implements Source {
  task: Task;
  readonly #follower: ThreadFollower;
  readonly #emit: Emit;
  readonly #items: ItemTracker;
  /** The end of the output that has been emitted. */
  #anchor = '';
  #emitted?: ThreadView;

  constructor(follower: ThreadFollower, emit: Emit, task: Task) {
    this.task = task;
    this.#follower = follower;
    this.#emit = emit;
    this.#items = new ItemTracker(emit);
    if (hasTranscript(task.kind)) follower.loadTranscript(task.id);
    this.#emitOutput(task.output ?? '');
  }

  take({ thread, changes }: FollowedThread & { thread: ThreadView }): boolean {
    if (thread === this.#emitted) return true;
    const { id: taskId, kind } = this.task;
    let isInStep = changes.length > 0;
    for (const change of changes) {
      if (change.type === 'append' && change.kind === 'task' && change.id === taskId) this.#emitOutput(change.text);
      if (change.type === 'put' && change.kind === 'task' && change.record.id === taskId) {
        this.task = change.record;
        isInStep = false;
      }
    }
    const listed = thread.tasks.find(({ id }) => id === taskId);
    if (!listed && this.task.status === 'running' && thread.hasEarlierTurns) {
      this.#follower.loadEarlierTurns();
      this.#emitted = undefined;
      return false;
    }
    this.task = listed ?? this.task;
    if (!isInStep) this.#resyncOutput(this.task.output ?? '');
    const isWhole = !hasTranscript(kind) || this.#emitTranscript(thread, changes);
    this.#emitted = isWhole ? thread : undefined;
    return isWhole;
  }

  #emitTranscript(thread: ThreadView, changes: FollowedThread['changes']): boolean {
    const taskId = this.task.id;
    if (this.#emitted && appendOnly(changes)) {
      for (const { kind, id, text } of changes) if (kind === 'item') this.#items.append(id, text);
      return true;
    }
    const page = thread.transcripts[taskId];
    if (!page) return false;
    if (this.#items.needsEarlier(page)) {
      this.#follower.loadEarlierItems({ taskId });
      return false;
    }
    this.#items.sync(page);
    return true;
  }

  /** The daemon sends only the end of a task's output, with no offset, so the new part is found by searching. */
  #resyncOutput(output: string): void {
    if (!output) return;
    const at = this.#anchor.length < ANCHOR_CHARS ? output.indexOf(this.#anchor) : output.lastIndexOf(this.#anchor);
    if (at !== -1) this.#emitOutput(output.slice(at + this.#anchor.length));
    else if (!this.#anchor.includes(output)) this.#emitOutput(`\n[earlier output may be missing]\n${output}`);
  }

  #emitOutput(text: string): void {
    if (!text) return;
    this.#anchor = (this.#anchor + text).slice(-ANCHOR_CHARS);
    this.#emit({ type: 'output', taskId: this.task.id, text });
  }
}
