// Turns, items, tasks, requests and messages: the current form of each, not a log of changes.
import { appended, type Change, isOpen, isProse, type Put } from '../protocol/changes.ts';
import { preview } from '../protocol/clip.ts';
import type { Item, RecordKind, Records, Task, TurnRecord } from '../protocol/records.ts';
import { type ItemOwner, ownerKey, packed, recordIn, SHOWN, type Stored, WHOLE } from './packing.ts';
import { type Filled, filled, type Room } from './paging.ts';
import type { Queries } from './queries.ts';

export interface Page<Entry> {
  /** Oldest first. */
  entries: Entry[];
  hasEarlier: boolean;
  /** This is set only for a page that was read forwards. */
  hasLater?: boolean;
  bytes: number;
}

type Row = Stored & { kind: RecordKind };

export const THREAD = '(SELECT key FROM threads WHERE id = ?)';

export class RecordStore {
  readonly #db: Queries;

  constructor(db: Queries) {
    this.#db = db;
  }

  /** An append must be to an item's text; other records are written whole. */
  write(threadId: string, rev: number, change: Change): void {
    if (change.type === 'append') {
      this.#db.run(
        `INSERT INTO tails (thread, item, json) VALUES (${THREAD}, ?, ?)`,
        threadId,
        change.id,
        JSON.stringify(change.text),
      );
      return;
    }
    const id = change.type === 'put' ? change.record.id : change.id;
    if (change.type === 'remove' || (change.kind === 'item' && isProse(change.record)))
      this.#db.run(`DELETE FROM tails WHERE thread = ${THREAD} AND item = ?`, threadId, id);
    if (change.type === 'remove') {
      this.#db.run(`DELETE FROM records WHERE thread = ${THREAD} AND kind = ? AND id = ?`, threadId, change.kind, id);
      return;
    }
    const { kind, record } = change;
    const shown = preview(change);
    this.#db.run(
      `INSERT INTO records (thread, kind, id, owner, seq, rev, open, is_edit, json, whole)
       VALUES (${THREAD}, ?, ?, ?, ?, ?, ?, ?, ?, ?)
       ON CONFLICT DO UPDATE SET owner = excluded.owner, seq = excluded.seq, rev = excluded.rev,
         open = excluded.open, is_edit = excluded.is_edit, json = excluded.json, whole = excluded.whole`,
      threadId,
      kind,
      id,
      ownerOf(change),
      record.seq,
      rev,
      Number(isOpen(change)),
      Number(kind === 'item' && record.kind === 'tool' && record.category === 'edit'),
      asStored(shown),
      shown === change ? null : asStored(change),
    );
  }

  /** Deletes the open records of a thread that is about to be deleted. `Leftovers` deletes the others later. */
  deleteOpen(threadId: string): void {
    this.#db.run(`DELETE FROM tails WHERE thread = ${THREAD}`, threadId);
    this.#db.run(`DELETE FROM records INDEXED BY records_open WHERE thread = ${THREAD} AND open`, threadId);
  }

  /** Returns the whole record, not its shortened preview. */
  find<Kind extends RecordKind>(threadId: string, kind: Kind, id: string): Records[Kind] | undefined {
    const sql = `SELECT ${WHOLE} FROM records WHERE thread = ${THREAD} AND kind = ? AND id = ?`;
    return this.#parsed<Records[Kind]>(sql, threadId, kind, id)[0];
  }

  /** Returns the open records in full, including the text that has been streamed to them. */
  open(threadId: string): Put[] {
    const sql = `SELECT kind, ${WHOLE} FROM records INDEXED BY records_open WHERE thread = ${THREAD} AND open`;
    const puts = this.#db.all<Row>(sql, threadId).map((row) => asPut(row));
    const tails = puts.length ? this.#tails(threadId) : undefined;
    return puts.map((put) => {
      const text = put.kind === 'item' && tails?.get(put.record.id);
      return text ? { ...put, record: appended(put.record, text) } : put;
    });
  }

  /** Returns the records that closed after `rev`, or nothing if they do not all fit in `room`. */
  closedSince(threadId: string, rev: number, room: Room): Put[] | undefined {
    const sql = `SELECT kind, ${SHOWN} FROM records INDEXED BY records_by_rev WHERE thread = ${THREAD} AND rev > ? AND NOT open`;
    const { entries, isCut } = this.#db.reading(sql, [threadId, rev], (rows: Iterable<Row>) =>
      filled(rows, room, asPut),
    );
    return isCut ? undefined : entries;
  }

  turns(threadId: string, count: number, before?: number): Page<TurnRecord> {
    return this.#page(threadId, 'turn', '', { count }, before);
  }

  turnsAfter(threadId: string, count: number, after: number): Page<TurnRecord> {
    return this.#pageAfter(threadId, 'turn', '', { count }, after);
  }

  firstTurn(threadId: string, after = 0): TurnRecord | undefined {
    return this.#first(threadId, 'turn', '', after);
  }

  firstItem(threadId: string, turnId: string): Item | undefined {
    return this.#first(threadId, 'item', turnId, 0);
  }

  /** The first item of the first turn. */
  opening(threadId: string): Item | undefined {
    const turn = this.firstTurn(threadId);
    return turn && this.firstItem(threadId, turn.id);
  }

  items(threadId: string, owner: ItemOwner, room: Room, before?: number): Page<Item> {
    return this.#page(threadId, 'item', ownerKey(owner), room, before);
  }

  itemsAfter(threadId: string, owner: ItemOwner, room: Room, after: number): Page<Item> {
    return this.#pageAfter(threadId, 'item', ownerKey(owner), room, after);
  }

  /** The edit tools' calls in these turns, oldest first. */
  lastEdits(threadId: string, turns: TurnRecord[], count: number): Item[] {
    const sql = `SELECT ${SHOWN} FROM records WHERE key IN (
      SELECT key FROM records INDEXED BY records_by_owner WHERE thread = ${THREAD} AND kind = 'item'
        AND owner IN (SELECT value FROM json_each(?)) AND is_edit ORDER BY seq DESC LIMIT ?) ORDER BY seq`;
    return this.#parsed(sql, threadId, JSON.stringify(turns.map(({ id }) => id)), count);
  }

  tasksOf(threadId: string, turnId: string): Filled<Task> {
    const sql = `SELECT ${SHOWN} FROM records INDEXED BY records_by_owner WHERE thread = ${THREAD} AND kind = 'task' AND owner = ?`;
    return this.#filled(sql, [threadId, ownerKey({ turnId })], { count: Infinity });
  }

  #tails(threadId: string): Map<string, string> {
    const sql = `SELECT item, json FROM tails WHERE thread = ${THREAD} ORDER BY key`;
    const tails = new Map<string, string>();
    for (const { item, json } of this.#db.all<{ item: string; json: string }>(sql, threadId))
      tails.set(item, (tails.get(item) ?? '') + JSON.parse(json));
    return tails;
  }

  #first<Entry>(threadId: string, kind: RecordKind, owner: string, after: number): Entry | undefined {
    const sql = `SELECT ${SHOWN} FROM records WHERE thread = ${THREAD} AND kind = ? AND owner = ? AND seq > ? ORDER BY seq LIMIT 1`;
    return this.#parsed<Entry>(sql, threadId, kind, owner, after)[0];
  }

  #pageAfter<Entry>(threadId: string, kind: RecordKind, owner: string, room: Room, after: number): Page<Entry> {
    const sql = `SELECT ${SHOWN} FROM records WHERE thread = ${THREAD} AND kind = ? AND owner = ? AND seq > ? ORDER BY seq`;
    const { hasEarlier } = this.#page(threadId, kind, owner, { count: 0 }, after + 1);
    const { entries, bytes, isCut } = this.#filled<Entry>(sql, [threadId, kind, owner, after], room);
    return { entries, bytes, hasEarlier, hasLater: isCut };
  }

  #page<Entry>(
    threadId: string,
    kind: RecordKind,
    owner: string,
    room: Room,
    before = Number.MAX_SAFE_INTEGER,
  ): Page<Entry> {
    const sql = `SELECT ${SHOWN} FROM records WHERE thread = ${THREAD} AND kind = ? AND owner = ? AND seq < ? ORDER BY seq DESC`;
    const { entries, bytes, isCut } = this.#filled<Entry>(sql, [threadId, kind, owner, before], room);
    return { entries: entries.reverse(), bytes, hasEarlier: isCut };
  }

  #filled<Entry>(sql: string, values: (string | number)[], room: Room): Filled<Entry> {
    return this.#db.reading(sql, values, (rows: Iterable<Row>) => filled<Row, Entry>(rows, room));
  }

  #parsed<Entry>(sql: string, ...values: (string | number)[]): Entry[] {
    return this.#db.all<Row>(sql, ...values).map((row) => recordIn<Entry>(row));
  }
}

function asPut(row: Row, json?: string | Buffer): Put {
  return { type: 'put', kind: row.kind, record: recordIn(row, json) } as Put;
}

function asStored({ kind, record }: Put): Stored['json'] {
  return kind === 'item' ? packed(record) : JSON.stringify(record);
}

function ownerOf(put: Put): string {
  if (put.kind === 'item') return ownerKey(put.record);
  return put.kind === 'task' ? ownerKey({ turnId: put.record.turnId }) : '';
}
