// Works out a thread's recap from its records, when its turns have changed in bulk.
import type { Item, ItemOf, TurnRecord } from '../protocol/records.ts';
import { isReply, type Recap, recapOf } from '../thread/recap.ts';
import { recordIn, SHOWN, type Stored } from './packing.ts';
import type { Queries } from './queries.ts';
import { THREAD } from './record-store.ts';

const MAX_SEARCHED_TURNS = 20;
const MAX_SEARCHED_ITEMS = 200;
const NEWEST = `SELECT ${SHOWN} FROM records INDEXED BY records_by_owner
  WHERE thread = ${THREAD} AND kind = ? AND owner = ? AND seq < ? ORDER BY seq DESC LIMIT ?`;

/** The recap of the turns before `seq`, followed by those that `stashTurns` hid under `label`. */
export function recapBefore(db: Queries, threadId: string, seq = Number.MAX_SAFE_INTEGER, label?: string): Recap {
  const turnsOf = (prefix: string, before: number) =>
    db
      .all<Stored>(NEWEST, threadId, `${prefix}turn`, '', before, MAX_SEARCHED_TURNS)
      .map((row) => ({ prefix, turn: recordIn<TurnRecord>(row) }));
  const found = [...(label ? turnsOf(`${label}:`, Number.MAX_SAFE_INTEGER) : []), ...turnsOf('', seq)];
  let reply: ItemOf<'text'> | undefined;
  for (const { prefix, turn } of found)
    reply ??= db.reading(
      NEWEST,
      [threadId, `${prefix}item`, turn.id, Number.MAX_SAFE_INTEGER, MAX_SEARCHED_ITEMS],
      firstReply,
    );
  return recapOf(
    found.map(({ turn }) => turn),
    reply,
  );
}

function firstReply(rows: Iterable<Stored>): ItemOf<'text'> | undefined {
  for (const row of rows) {
    const item = recordIn<Item>(row);
    if (isReply(item)) return item;
  }
  return undefined;
}
