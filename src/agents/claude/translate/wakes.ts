// Tracks whether Claude is about to continue by itself, and what causes that continuation.
import type { Cause } from '../../../protocol/records.ts';
import { causeOf } from '../../common/cause.ts';
import type { Host } from './signals.ts';

export interface Wake {
  taskId?: string;
  /** The subagent that started the task. Claude may notify that subagent instead of the root agent. */
  parentId?: string;
  runId?: string;
  text: string;
}

export class Wakes {
  readonly #host: Host;
  /** The task notifications that Claude has not read yet. */
  #waiting: Wake[] = [];
  /** The notifications that were already waiting when the last message was sent. */
  #aheadOfMessage = new Set<Wake>();
  #read: Wake[] = [];

  constructor(host: Host) {
    this.#host = host;
  }

  get due(): boolean {
    return this.#waiting.length > 0;
  }

  expect(wake: Wake): void {
    this.#waiting.push(wake);
    this.#host.emit({ type: 'due', due: true });
  }

  /** Marks these notifications as read at the start of a segment. Returns whether there were any. */
  read(matches: (wake: Wake) => boolean): boolean {
    const found = this.#remove(matches);
    this.#read.push(...found);
    return found.length > 0;
  }

  /** Records a cause other than a task's end, such as a schedule. */
  note(wake: Wake): void {
    this.#read.push(wake);
  }

  /** Removes these notifications because they joined work that is already running. */
  absorbed(matches: (wake: Wake) => boolean): void {
    if (this.#remove(matches).length && !this.due) this.#host.emit({ type: 'due', due: false });
  }

  /** Discards the causes that were just read, because they joined the open turn. */
  joined(): void {
    if (this.#read.splice(0).length && !this.due) this.#host.emit({ type: 'due', due: false });
  }

  takeCause(): Cause | undefined {
    return causeOf(this.#read.splice(0));
  }

  messageSent(): void {
    this.#aheadOfMessage = new Set(this.#waiting);
  }

  /** The start of a turn clears `due` in the thread, so `due` is emitted again if notifications are still waiting. */
  turnStarted(byUser: boolean): void {
    // Claude handles input in order, so notifications older than this message will no longer start a turn.
    if (byUser) this.#remove((wake) => this.#aheadOfMessage.has(wake));
    if (this.due) this.#host.emit({ type: 'due', due: true });
  }

  /** Handles a segment with no model call. If several notifications wait, all but the last get such a segment. */
  endedWithoutTurn(): void {
    if (this.due) return;
    this.#read = [];
    this.#host.emit({ type: 'due', due: false });
  }

  #remove(matches: (wake: Wake) => boolean): Wake[] {
    const found = this.#waiting.filter(matches);
    this.#waiting = this.#waiting.filter((wake) => !matches(wake));
    return found;
  }
}
