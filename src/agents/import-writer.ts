// Turns a stored session into the events that it would have produced live. Each agent's importer writes into it.

import { randomUUID } from 'node:crypto';
import { addUsage } from '../protocol/add-usage.ts';
import type { AgentEvent, NewTask } from '../protocol/events.ts';
import type { ImportRange, ReadOutcome } from '../protocol/imports.ts';
import type { Attachment, Cause, Failure, TurnRecord, Usage } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import { notice } from './common/notice.ts';

export const DAMAGED = 'cut off or damaged';
export const unknownType = (type: unknown) => `of the unknown type ${JSON.stringify(firstChars(String(type), 60))}`;

export interface ImportOutput {
  cwd: string;
  log(message: string, detail?: unknown): void;
  saveAttachment(name: string, mediaType: string, bytes: Uint8Array): Attachment;
  emit(event: AgentEvent, at: number): void;
  /** Resolves when there is room for more events. `fraction` is how much of the session has been read. */
  waitForRoom(fraction: number): Promise<void> | undefined;
}

export interface Prompt {
  text: string;
  images?: { mediaType: string; base64: string }[];
}

/** Returns the image in a data URL as a list of one, or an empty list for any other URL. */
export function imageIn(url = ''): NonNullable<Prompt['images']> {
  const [start, mediaType] = url.match(/^data:(image\/[\w.+-]+);base64,/) ?? [];
  return start && mediaType ? [{ mediaType, base64: url.slice(start.length) }] : [];
}

export const taskEndOf = (status?: string) => (status === 'completed' || status === 'failed' ? status : 'stopped');

export type EndStatus = Exclude<TurnRecord['status'], 'running'>;

export interface ModelCall {
  /** The id that the adapter's live `used` event gives the call, so that it is not counted twice. */
  call: string;
  usage: Usage;
  at?: number;
  /** The call's share of a cost that was reported for many calls together. It suits totals, but is too rough for one turn. */
  shareUsd?: number;
}

export class ImportWriter {
  readonly cwd: string;
  readonly log: ImportOutput['log'];
  fraction = 0;
  /** The id under which a live thread would have counted the current calls together, as it does for a workflow. */
  partOf?: string;
  readonly #output: ImportOutput;
  readonly #skipped: ReadOutcome['skipped'] = {};
  readonly #known: ImportRange;
  #hasPassedCheckpoint: boolean;
  #hasConversation = false;
  #wasRewound = false;
  /** False while reading turns that the thread already has. They are read to build up state, and emit no events. */
  #isNew: boolean;
  #subagent?: { isReimported: boolean };
  #now: number;
  /** The open turn. It counts as interrupted unless the session shows how it ended. */
  #turn?: { id: string; status: EndStatus; failure?: Failure; checkpoint?: string; endedAt: number; usage?: Usage };
  #continuation?: { id: string; at: number; causes: Cause[] };

  constructor(output: ImportOutput, known: ImportRange, startedAt: number) {
    this.#output = output;
    this.#now = startedAt;
    this.cwd = output.cwd;
    this.log = output.log;
    this.#known = known;
    this.#hasPassedCheckpoint = known.after === undefined;
    this.#isNew = this.#hasPassedCheckpoint && known.since === undefined;
  }

  readonly emit = (event: AgentEvent): void => {
    if (this.#isEmitting) this.#output.emit(event, this.#now);
  };

  readonly saveAttachment = (name: string, mediaType: string, bytes: Uint8Array): Attachment =>
    this.#isEmitting ? this.#output.saveAttachment(name, mediaType, bytes) : { id: '', name, mediaType, bytes: 0 };

  /** The time of the last record. */
  get now(): number {
    return this.#now;
  }

  /** The thread's last checkpoint, until it is reached. Before it only subagents matter, so an importer may skip the rest. */
  get awaitedCheckpoint(): string | undefined {
    return this.#isEmitting || this.#hasPassedCheckpoint ? undefined : this.#known.after;
  }

  /** The id of the last entry to read. */
  get upTo(): string | undefined {
    return this.#known.upTo;
  }

  get #isEmitting(): boolean {
    return this.#isNew || Boolean(this.#subagent?.isReimported);
  }

  /** Whether the open turn has no final reply yet. */
  get awaitsReply(): boolean {
    return this.#turn?.status === 'interrupted';
  }

  /** Imports one record. A record that `read` cannot parse is counted as skipped, and the import continues. */
  async record(time: number | null | undefined, read: () => void | Promise<void>): Promise<void> {
    if (time) this.#now = time;
    try {
      await read();
    } catch (error) {
      // A malformed record causes a TypeError. Any other error, such as a full disk, must end the import.
      if (!(error instanceof TypeError)) throw error;
      this.skip(DAMAGED);
    }
    await this.#output.waitForRoom(this.fraction);
  }

  /** Notes the root agent's permission mode from this record on. `mode` is the adapter's name for it. */
  noteMode(mode: unknown): void {
    if (mode && typeof mode === 'string') this.emit({ type: 'settings.resolved', settings: { mode } });
  }

  skip(why: string): void {
    this.#skipped[why] = (this.#skipped[why] ?? 0) + 1;
  }

  /** Adds a message from the user. It starts a turn, unless it `joins` the open one. */
  addPrompt(id: string, prompt: Prompt, joins = false): void {
    if (!joins || !this.#turn) this.#begin(id, [id]);
    this.addUserItem(prompt);
  }

  /** Adds a user item without starting a turn: a subagent's input, or another message in the open turn. */
  addUserItem({ text, images = [] }: Prompt, taskId?: string): void {
    const attachments = images.map(({ mediaType, base64 }) =>
      this.saveAttachment(mediaType.replace('/', '.'), mediaType, Buffer.from(base64, 'base64')),
    );
    const item = { id: randomUUID(), kind: 'user', status: 'completed', text, attachments, taskId } as const;
    this.emit({ type: 'item.added', item });
  }

  /** The agent got input that is not from the user, such as a task's result. If output follows, it is a continuation. */
  noteContinuationCause(id: string, cause?: Cause): void {
    this.endTurn();
    this.#continuation ??= { id, at: this.#now, causes: [] };
    if (cause) this.#continuation.causes.push(cause);
  }

  /** Starts a continuation if no turn is open. Call it before each output of the root agent. */
  ensureTurn(id: string): void {
    if (this.#turn) return;
    const { causes = [], at = this.#now, id: turnId = id } = this.#continuation ?? {};
    const cause = {
      text: causes.map(({ text }) => text).join(', '),
      taskIds: causes.flatMap(({ taskIds }) => taskIds),
    };
    this.#atTime(at, () => this.#begin(turnId, [], causes.length ? cause : undefined));
  }

  notice(text: string, taskId?: string): void {
    if (text && (taskId || this.#turn)) this.emit(notice(randomUUID(), 'info', text, taskId));
  }

  /** Imports a subagent. `read` imports its transcript and returns how it ended. `changedAt` is its last record's time. */
  async subagent(task: NewTask, changedAt: number, read: () => Promise<{ status?: string; summary?: string }>) {
    const [outer, now, { subagents }] = [this.#subagent, this.#now, this.#known];
    const knownUpTo = subagents[task.id];
    const hasMore = knownUpTo === undefined ? (task.parentId ?? '') in subagents : changedAt > knownUpTo;
    this.#subagent = { isReimported: outer?.isReimported || hasMore };
    try {
      this.emit({ type: 'task.started', task });
      const { status, summary } = await read();
      this.#now = Math.max(this.#now, changedAt);
      this.emit({ type: 'task.ended', id: task.id, status: taskEndOf(status), summary });
    } finally {
      [this.#subagent, this.#now] = [outer, now];
    }
  }

  /** Counts a model call of the open turn, or of a subagent that the turn started. */
  countCall(call: ModelCall): void {
    const { usage } = call;
    if (this.#isEmitting) this.#count(call);
    if (this.#turn)
      this.#turn.usage = addUsage(this.#turn.usage, this.#subagent ? { ...usage, model: undefined } : usage);
  }

  /** Counts a model call that belongs to no turn, such as a rewound one. It was still paid for. */
  countCallOutsideTurn(call: ModelCall): void {
    if (this.#isEmitting || this.#hasPassedCheckpoint) this.#count(call);
  }

  /** Notes a record of the conversation that a live turn could have stored as its checkpoint. */
  noteCheckpoint(checkpoint: string): void {
    this.#hasConversation = true;
    if (checkpoint === this.#known.after) this.#hasPassedCheckpoint = true;
  }

  /** Notes that the user rewound the session, which explains why it may have no turns. */
  noteRewind(): void {
    this.#wasRewound = true;
  }

  /** Extends the open turn to this record. The turn ends as `status` if nothing follows. */
  extendTurn(checkpoint: string, status?: EndStatus, failure?: Failure): void {
    this.noteCheckpoint(checkpoint);
    if (this.#turn) Object.assign(this.#turn, { checkpoint, endedAt: this.#now }, status && { status, failure });
  }

  endTurn(): void {
    if (this.#turn) {
      const { endedAt, ...end } = this.#turn;
      this.#atTime(endedAt, () => this.emit({ type: 'turn.ended', ...end }));
    }
    this.#turn = undefined;
    this.#isNew ||= this.#hasPassedCheckpoint && this.#now > (this.#known.since ?? 0);
  }

  finish(): ReadOutcome {
    this.endTurn();
    const emptied = this.#wasRewound && !this.#hasConversation && !Object.keys(this.#skipped).length;
    // An unreadable session must not be mistaken for one that the user rewound.
    if (!this.#hasPassedCheckpoint && !this.#hasConversation && !emptied)
      throw new Error('The session has no turn that can be read. If its agent has a new format, update Afterturn.');
    return { diverged: !this.#hasPassedCheckpoint, emptied, skipped: this.#skipped };
  }

  #count({ call, usage, at, shareUsd = usage.costUsd }: ModelCall): void {
    this.#output.emit(
      { type: 'used', call, usage: { ...usage, costUsd: shareUsd }, partOf: this.partOf },
      at || this.#now,
    );
  }

  #begin(id: string, messageIds: string[], cause?: Cause): void {
    this.endTurn();
    this.#continuation = undefined;
    this.#turn = { id, status: 'interrupted', endedAt: this.#now };
    this.emit({ type: 'turn.started', id, messageIds, cause });
  }

  #atTime(time: number, work: () => void): void {
    const now = this.#now;
    this.#now = time;
    work();
    this.#now = now;
  }
}
