import type { Change } from '../../protocol/changes.ts';
import type { NumberedCommand } from '../../protocol/link.ts';
import type { RecordKind, Records } from '../../protocol/records.ts';
import { cutRecords } from '../../store/branch-store.ts';
import { writeFact } from '../../store/facts.ts';
import { changeSession } from '../../store/session-store.ts';
import type { LinkCursor, Store } from '../../store/store.ts';
import { type Outcome, withRecord } from '../../thread/draft.ts';
import type { Head, ThreadState } from '../../thread/state.ts';
import { asStored, fold, folded, type Unwritten } from './unwritten.ts';

/** What a batch does to one thread. */
export interface Entry {
  /** Absent for a new thread. */
  before?: ThreadState;
  state: ThreadState;
  /** The changes in the order in which clients get them. */
  changes: Change[];
  unwritten: Unwritten;
  deleted?: boolean;
  effects?: Outcome['effects'];
  cut?: Outcome['cut'];
  /** Records were written that `changes` does not hold. */
  imported?: boolean;
  facts?: Outcome['facts'];
}

/** Transitions that take effect together or not at all. Until it is applied, it has changed nothing. */
export interface Batch {
  entries: Map<string, Entry>;
  commands: NumberedCommand[];
  cursor: LinkCursor;
  /** The runner has, or will never need, the commands up to this one. */
  settledCommand: number;
  /** Makes more writes at the start of the same commit. */
  alongside?(): void;
}

/**
 * The current state of all threads: the store, plus streamed text that is not stored yet. The runner keeps that text until
 * the cursor that covers it is committed, so there is one cursor, and each commit writes every thread's text.
 */
export class Ledger {
  readonly #store: Store;
  /** Every thread with an agent process. Others are read from the store when needed. */
  readonly #live = new Map<string, ThreadState>();
  /** Holds only appended text, because any other change is committed at once. */
  readonly #unwritten = new Map<string, Unwritten>();
  #cursor: LinkCursor;
  #committedSeq: number;

  constructor(store: Store, now: number) {
    this.#store = store;
    this.#cursor = store.getMeta('cursor') ?? { seq: 0, lastCommand: 0 };
    this.#committedSeq = this.#cursor.seq;
    for (const head of store.heads.live()) this.#live.set(head.id, this.#load(head, now));
  }

  get cursor(): LinkCursor {
    return this.#cursor;
  }

  get committedSeq(): number {
    return this.#committedSeq;
  }

  get live(): ReadonlyMap<string, ThreadState> {
    return this.#live;
  }

  state(id: string): ThreadState | undefined {
    const live = this.#live.get(id);
    if (live) return live;
    const head = this.#store.heads.get(id);
    return head && this.#load(head, head.updatedAt);
  }

  begin(): Batch {
    return { entries: new Map(), commands: [], cursor: { ...this.#cursor }, settledCommand: 0 };
  }

  entry(batch: Batch, id: string): Entry | undefined {
    const begun = batch.entries.get(id);
    if (begun) return begun;
    const state = this.state(id);
    if (!state) return undefined;
    const entry = { before: state, state, changes: [], unwritten: new Map() };
    batch.entries.set(id, entry);
    return entry;
  }

  find<Kind extends RecordKind>({ state, unwritten }: Entry, kind: Kind, id: string): Records[Kind] | undefined {
    const change = unwritten.get(`${kind}:${id}`);
    if (change?.type === 'remove') return undefined;
    if (change?.type === 'put') return change.record as Records[Kind];
    const streaming = kind === 'item' ? state.items : kind === 'task' ? state.tasks : [];
    const open = streaming.find((record) => record.id === id) as Records[Kind] | undefined;
    return open ?? this.#store.records.find(state.head.id, kind, id);
  }

  warnedUntil({ entries }: Batch, key: string): number | undefined {
    for (const { facts = [] } of entries.values())
      for (const fact of facts) if (fact.type === 'warned' && fact.key === key) return fact.until;
    return this.#store.getMeta('warned')?.[key];
  }

  add(batch: Batch, entry: Entry, { state, changes, commands, cut, facts, effects }: Outcome): void {
    entry.state = state;
    entry.cut ??= cut;
    if (facts?.length) entry.facts = [...(entry.facts ?? []), ...facts];
    if (effects?.length) entry.effects = [...(entry.effects ?? []), ...effects];
    for (const change of changes) {
      entry.changes.push(change);
      fold(entry.unwritten, change);
    }
    for (const command of commands)
      batch.commands.push({ id: ++batch.cursor.lastCommand, threadId: state.head.id, ...command });
  }

  /** Applies the batch, and returns whether it was committed. With `if-needed`, a batch of only streamed text is not. */
  apply(batch: Batch, how: 'synced' | 'now' | 'if-needed'): boolean {
    const commits = how !== 'if-needed' || this.#needsCommit(batch);
    if (commits) {
      this.#store.db.transaction(how === 'synced', () => this.#write(batch));
      this.#unwritten.clear();
      this.#committedSeq = batch.cursor.seq;
    }
    this.#cursor = batch.cursor;
    for (const [id, { state, unwritten, deleted }] of batch.entries) {
      if (state.head.run && !deleted) this.#live.set(id, state);
      else this.#live.delete(id);
      if (!commits && unwritten.size) this.#unwritten.set(id, folded(this.#unwritten.get(id) ?? new Map(), unwritten));
    }
    return commits;
  }

  #needsCommit({ entries, commands, cursor }: Batch): boolean {
    if (commands.length || cursor.runner !== this.#cursor.runner) return true;
    for (const { before, state, facts } of entries.values()) if (before?.head !== state.head || facts) return true;
    return false;
  }

  #write(batch: Batch): void {
    const store = this.#store;
    batch.alongside?.();
    for (const id of this.#unwritten.keys()) this.entry(batch, id);
    for (const [id, { before, state, unwritten, deleted, cut, facts = [] }] of batch.entries) {
      if (deleted) {
        for (const fact of facts) writeFact(store, state.head, fact);
        store.dropCommandsOf(id);
        store.records.deleteOpen(id);
        store.heads.delete(id);
        continue;
      }
      if (before?.head !== state.head) store.heads.write(state, before);
      const { sessionId } = state.head;
      if (sessionId !== before?.head.sessionId) changeSession(store.db, id, before?.head.sessionId, sessionId);
      if (cut !== undefined) cutRecords(store.db, id, cut);
      // The changes are folded into a copy, because the commit may fail.
      const changes = folded(new Map(this.#unwritten.get(id)), unwritten);
      for (const change of changes.values()) store.records.write(id, state.head.rev, asStored(change, state));
      for (const fact of facts) writeFact(store, state.head, fact);
    }
    store.dropCommandsUpTo(batch.settledCommand);
    for (const command of batch.commands) store.addCommand(command);
    store.setMeta('cursor', batch.cursor);
  }

  #load(head: Head, heardAt: number): ThreadState {
    const bare: ThreadState = { head, items: [], tasks: [], requests: [], queue: [], heardAt };
    return this.#store.records.open(head.id).reduce(withRecord, bare);
  }
}
