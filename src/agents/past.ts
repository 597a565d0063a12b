// A stored session, told as the events that it would have made live. Importers write into it.

import { randomUUID } from 'node:crypto';
import { addUsage } from '../protocol/add-usage.ts';
import type { AgentEvent, NewTask } from '../protocol/events.ts';
import type { Known, ReadOutcome } from '../protocol/imports.ts';
import type { Attachment, Cause, Failure, TurnRecord, Usage } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import { notice } from './common/notice.ts';

export const DAMAGED = 'cut off or damaged';
export const unknown = (type: unknown) => `of the unknown type ${JSON.stringify(firstChars(String(type), 60))}`;

export interface PastOutlets {
  cwd: string;
  log(message: string, detail?: unknown): void;
  saveAttachment(name: string, mediaType: string, bytes: Uint8Array): Attachment;
  emit(event: AgentEvent, at: number): void;
  /** Resolves when there is room for more events. `fraction` is how much of the session has been read. */
  pace(fraction: number): Promise<void> | undefined;
}

export interface Prompt {
  text: string;
  images?: { mediaType: string; base64: string }[];
}

/** The image in a data URL, as a list that is empty for anything else. */
export function imageIn(url = ''): NonNullable<Prompt['images']> {
  const [start, mediaType] = url.match(/^data:(image\/[\w.+-]+);base64,/) ?? [];
  return start && mediaType ? [{ mediaType, base64: url.slice(start.length) }] : [];
}

export const taskEndOf = (status?: string) => (status === 'completed' || status === 'failed' ? status : 'stopped');

export type PastStatus = Exclude<TurnRecord['status'], 'running'>;

export interface PastCall {
  /** As the adapter's `used` event names it. */
  call: string;
  usage: Usage;
  at?: number;
  /** Its part of a cost that was stated for many calls together. It is good for sums, and too rough for one turn. */
  shareUsd?: number;
}

export class Past {
  readonly cwd: string;
  readonly log: PastOutlets['log'];
  fraction = 0;
  /** What stands for the calls that are told now, if they were made in a thread. */
  partOf?: string;
  readonly #to: PastOutlets;
  readonly #skipped: ReadOutcome['skipped'] = {};
  readonly #known: Known;
  #hasPassedCheckpoint: boolean;
  #hasConversation = false;
  #wentBack = false;
  /** What the thread has is read too, for the state that it builds up, but is not told. */
  #isNew: boolean;
  #subagent?: { isRetold: boolean };
  #now: number;
  /** A turn that the session shows no end of was interrupted. */
  #turn?: { id: string; status: PastStatus; failure?: Failure; checkpoint?: string; endedAt: number; usage?: Usage };
  #wake?: { id: string; at: number; causes: Cause[] };

  constructor(to: PastOutlets, known: Known, startedAt: number) {
    this.#to = to;
    this.#now = startedAt;
    this.cwd = to.cwd;
    this.log = to.log;
    this.#known = known;
    this.#hasPassedCheckpoint = known.after === undefined;
    this.#isNew = this.#hasPassedCheckpoint && known.since === undefined;
  }

  readonly emit = (event: AgentEvent): void => {
    if (this.#tells) this.#to.emit(event, this.#now);
  };

  readonly saveAttachment = (name: string, mediaType: string, bytes: Uint8Array): Attachment =>
    this.#tells ? this.#to.saveAttachment(name, mediaType, bytes) : { id: '', name, mediaType, bytes: 0 };

  /** The time of the last record. */
  get now(): number {
    return this.#now;
  }

  /** The checkpoint that is yet to come. Up to it only subagents matter, so an importer may pass over the rest. */
  get seeks(): string | undefined {
    return this.#tells || this.#hasPassedCheckpoint ? undefined : this.#known.after;
  }

  /** The entry after which to read no further. */
  get upTo(): string | undefined {
    return this.#known.upTo;
  }

  get #tells(): boolean {
    return this.#isNew || Boolean(this.#subagent?.isRetold);
  }

  /** A turn is open that has not had its answer. */
  get awaitsReply(): boolean {
    return this.#turn?.status === 'interrupted';
  }

  /** Tells one record. One that `tell` cannot make sense of is counted, and stops nothing. */
  async record(time: number | null | undefined, tell: () => void | Promise<void>): Promise<void> {
    if (time) this.#now = time;
    try {
      await tell();
    } catch (error) {
      // A record of another shape fails so. Anything else, such as a full disk, is no fault of the record's.
      if (!(error instanceof TypeError)) throw error;
      this.skip(DAMAGED);
    }
    await this.#to.pace(this.fraction);
  }

  /** The permission mode of the root agent from here on, by its adapter's name for it. */
  ranIn(mode: unknown): void {
    if (mode && typeof mode === 'string') this.emit({ type: 'settings.resolved', settings: { mode } });
  }

  skip(why: string): void {
    this.#skipped[why] = (this.#skipped[why] ?? 0) + 1;
  }

  /** The user spoke, which begins a turn unless it `joins` the open one. */
  asked(id: string, prompt: Prompt, joins = false): void {
    if (!joins || !this.#turn) this.#begin(id, [id]);
    this.told(prompt);
  }

  /** A user item alone: a subagent's input, or more for the open turn. */
  told({ text, images = [] }: Prompt, taskId?: string): void {
    const attachments = images.map(({ mediaType, base64 }) =>
      this.saveAttachment(mediaType.replace('/', '.'), mediaType, Buffer.from(base64, 'base64')),
    );
    const item = { id: randomUUID(), kind: 'user', status: 'completed', text, attachments, taskId } as const;
    this.emit({ type: 'item.added', item });
  }

  /** The agent was given something else to work on. If it then acts, that is a continuation. */
  woken(id: string, cause?: Cause): void {
    this.endTurn();
    this.#wake ??= { id, at: this.#now, causes: [] };
    if (cause) this.#wake.causes.push(cause);
  }

  /** Comes before the root agent's output. */
  acts(id: string): void {
    if (this.#turn) return;
    const { causes = [], at = this.#now, id: turnId = id } = this.#wake ?? {};
    const cause = {
      text: causes.map(({ text }) => text).join(', '),
      taskIds: causes.flatMap(({ taskIds }) => taskIds),
    };
    this.#as(at, () => this.#begin(turnId, [], causes.length ? cause : undefined));
  }

  notice(text: string, taskId?: string): void {
    if (text && (taskId || this.#turn)) this.emit(notice(randomUUID(), 'info', text, taskId));
  }

  /** `tell` tells its transcript, whose last record is from `changedAt`, and says how it ended. */
  async subagent(task: NewTask, changedAt: number, tell: () => Promise<{ status?: string; summary?: string }>) {
    const [outer, now, { subagents }] = [this.#subagent, this.#now, this.#known];
    const knownUpTo = subagents[task.id];
    const hasMore = knownUpTo === undefined ? (task.parentId ?? '') in subagents : changedAt > knownUpTo;
    this.#subagent = { isRetold: outer?.isRetold || hasMore };
    try {
      this.emit({ type: 'task.started', task });
      const { status, summary } = await tell();
      this.#now = Math.max(this.#now, changedAt);
      this.emit({ type: 'task.ended', id: task.id, status: taskEndOf(status), summary });
    } finally {
      [this.#subagent, this.#now] = [outer, now];
    }
  }

  /** A model call of the open turn, or of a subagent that it began. */
  used(call: PastCall): void {
    const { usage } = call;
    if (this.#tells) this.#count(call);
    if (this.#turn)
      this.#turn.usage = addUsage(this.#turn.usage, this.#subagent ? { ...usage, model: undefined } : usage);
  }

  /** A model call in no turn, such as one that was taken back. It was paid for all the same. */
  usedAside(call: PastCall): void {
    if (this.#tells || this.#hasPassedCheckpoint) this.#count(call);
  }

  /** The session leads through a record that a live turn could have as its checkpoint. */
  passes(checkpoint: string): void {
    this.#hasConversation = true;
    if (checkpoint === this.#known.after) this.#hasPassedCheckpoint = true;
  }

  /** The session says that turns were taken back, which explains why it may have none. */
  wentBack(): void {
    this.#wentBack = true;
  }

  /** The open turn has come this far, and would end as `status` if nothing followed. */
  reached(checkpoint: string, status?: PastStatus, failure?: Failure): void {
    this.passes(checkpoint);
    if (this.#turn) Object.assign(this.#turn, { checkpoint, endedAt: this.#now }, status && { status, failure });
  }

  endTurn(): void {
    if (this.#turn) {
      const { endedAt, ...end } = this.#turn;
      this.#as(endedAt, () => this.emit({ type: 'turn.ended', ...end }));
    }
    this.#turn = undefined;
    this.#isNew ||= this.#hasPassedCheckpoint && this.#now > (this.#known.since ?? 0);
  }

  finish(): ReadOutcome {
    this.endTurn();
    const emptied = this.#wentBack && !this.#hasConversation && !Object.keys(this.#skipped).length;
    // Or it would look as if the user had gone back.
    if (!this.#hasPassedCheckpoint && !this.#hasConversation && !emptied)
      throw new Error('The session has no turn that can be read. If its agent has a new format, update Afterturn.');
    return { diverged: !this.#hasPassedCheckpoint, emptied, skipped: this.#skipped };
  }

  #count({ call, usage, at, shareUsd = usage.costUsd }: PastCall): void {
    this.#to.emit({ type: 'used', call, usage: { ...usage, costUsd: shareUsd }, partOf: this.partOf }, at || this.#now);
  }

  #begin(id: string, messageIds: string[], cause?: Cause): void {
    this.endTurn();
    this.#wake = undefined;
    this.#turn = { id, status: 'interrupted', endedAt: this.#now };
    this.emit({ type: 'turn.started', id, messageIds, cause });
  }

  #as(time: number, tell: () => void): void {
    const now = this.#now;
    this.#now = time;
    tell();
    this.#now = now;
  }
}
