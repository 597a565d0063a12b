import { createRequire } from 'node:module';
import type * as Sqlite from '@photostructure/sqlite';

const { DatabaseSync } = createRequire(import.meta.url)('@photostructure/sqlite') as typeof Sqlite;

/** Runs a read-only query about one session on an agent's own database. */
export function columnIn(file: string, sql: string, sessionId: string): unknown[] {
  const db = new DatabaseSync(file, { readOnly: true });
  try {
    return db.prepare(sql).all(sessionId).flatMap(Object.values);
  } finally {
    db.close();
  }
}
