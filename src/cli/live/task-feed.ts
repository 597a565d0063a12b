import type { FollowedThread, ThreadFollower } from '../../client/thread-follower.ts';
import type { ThreadView } from '../../client/thread-view.ts';
import type { Task } from '../../protocol/records.ts';
import { hasTranscript } from '../../protocol/task-kinds.ts';
import type { Emit } from './events.ts';
import { appendOnly, type Source } from './feed.ts';
import { ItemTracker } from './item-tracker.ts';

/** Enough to find the place again in output that has moved on. */
const ANCHOR_CHARS = 256;

/** One task's story: a subagent's transcript, or any other task's output. */
export class TaskFeed implements Source {
  task: Task;
  readonly #follower: ThreadFollower;
  readonly #emit: Emit;
  readonly #items: ItemTracker;
  /** The end of the output that was passed on. */
  #anchor = '';
  #told?: ThreadView;

  constructor(follower: ThreadFollower, emit: Emit, task: Task) {
    this.task = task;
    this.#follower = follower;
    this.#emit = emit;
    this.#items = new ItemTracker(emit);
    if (hasTranscript(task.kind)) follower.loadTranscript(task.id);
    this.#tellOutput(task.output ?? '');
  }

  take({ thread, changes }: FollowedThread & { thread: ThreadView }): boolean {
    if (thread === this.#told) return true;
    const { id: taskId, kind } = this.task;
    let isInStep = changes.length > 0;
    for (const change of changes) {
      if (change.type === 'append' && change.kind === 'task' && change.id === taskId) this.#tellOutput(change.text);
      if (change.type === 'put' && change.kind === 'task' && change.record.id === taskId) {
        this.task = change.record;
        isInStep = false;
      }
    }
    const listed = thread.tasks.find(({ id }) => id === taskId);
    if (!listed && this.task.status === 'running' && thread.hasEarlierTurns) {
      this.#follower.loadEarlierTurns();
      this.#told = undefined;
      return false;
    }
    this.task = listed ?? this.task;
    if (!isInStep) this.#catchUp(this.task.output ?? '');
    const isWhole = !hasTranscript(kind) || this.#tellTranscript(thread, changes);
    this.#told = isWhole ? thread : undefined;
    return isWhole;
  }

  #tellTranscript(thread: ThreadView, changes: FollowedThread['changes']): boolean {
    const taskId = this.task.id;
    if (this.#told && appendOnly(changes)) {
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

  /** The daemon keeps only the end of a running task's output, so what it sends again has no offset. */
  #catchUp(output: string): void {
    if (!output) return;
    const at = this.#anchor.length < ANCHOR_CHARS ? output.indexOf(this.#anchor) : output.lastIndexOf(this.#anchor);
    if (at !== -1) this.#tellOutput(output.slice(at + this.#anchor.length));
    else if (!this.#anchor.includes(output)) this.#tellOutput(`\n[earlier output may be missing]\n${output}`);
  }

  #tellOutput(text: string): void {
    if (!text) return;
    this.#anchor = (this.#anchor + text).slice(-ANCHOR_CHARS);
    this.#emit({ type: 'output', taskId: this.task.id, text });
  }
}
