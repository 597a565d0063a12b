// Extracts the searchable text of a record.
import { stripVTControlCharacters } from 'node:util';
import type { Item, Task } from '../../protocol/records.ts';
import type { Database } from '../database.ts';
import { recordIn, type Stored, WHOLE } from '../packing.ts';

export type Searched =
  { kind: 'item'; record: Item } | { kind: 'task'; record: Task } | { kind: 'title'; record: string };

export function searchedAt(db: Database, key: number): Searched | undefined {
  const sql = `SELECT kind, ${WHOLE} FROM records WHERE key = ? AND kind IN ('item', 'task', 'title')`;
  const row = db.get<Stored & Pick<Searched, 'kind'>>(sql, key);
  return row && ({ kind: row.kind, record: recordIn(row) } as Searched);
}

export function textOf(searched: Searched): string {
  return partsOf(searched).filter(Boolean).join('\n').normalize();
}

function partsOf({ kind, record }: Searched): (string | undefined)[] {
  if (kind === 'title') return [record];
  // Only a task's output is searched. Its command is in its tool call, and a subagent's report is in its transcript.
  if (kind === 'task') return [plain(record.output)];
  switch (record.kind) {
    case 'user':
      return [record.text, ...record.attachments.map(({ name }) => name)];
    case 'plan':
      return [record.text, ...(record.entries ?? []).map(({ text }) => text)];
    case 'tool':
      return [
        record.input?.includes(record.title) ? undefined : record.title,
        record.input,
        plain(record.output),
        ...(record.diffs ?? []).flatMap(({ path, patch }) => [path, patch]),
      ];
    case 'text':
    case 'reasoning':
    case 'notice':
      return [record.text];
  }
}

function plain(output = ''): string {
  return stripVTControlCharacters(output);
}
