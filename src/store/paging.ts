// Reads rows only until a page is full.
import { jsonIn, recordIn, type Stored } from './packing.ts';

/** Roughly how many bytes the fields in a row's own columns add to its JSON. */
const ROW_BYTES = 150;

export interface Room {
  count: number;
  /**
   * The record that exceeds this size is the last of the page. The first record is not counted, so that one long reply
   * does not fill the page by itself.
   */
  bytes?: number;
}

export interface Filled<Entry> {
  entries: Entry[];
  bytes: number;
  isCut: boolean;
}

export function filled<Row extends Stored, Entry>(
  rows: Iterable<Row>,
  room: Room,
  entryOf: (row: Row, json: string | Buffer) => Entry = recordIn,
): Filled<Entry> {
  const entries: Entry[] = [];
  let bytes = 0;
  let maxBytes = room.bytes ?? Infinity;
  for (const row of rows) {
    if (entries.length >= room.count || bytes >= maxBytes) return { entries, bytes, isCut: true };
    const json = jsonIn(row);
    bytes += Buffer.byteLength(json) + ROW_BYTES;
    if (entries.push(entryOf(row, json)) === 1) maxBytes += bytes;
  }
  return { entries, bytes, isCut: false };
}
