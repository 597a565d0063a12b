import { readdirSync, renameSync, rmSync } from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type * as Sqlite from '@photostructure/sqlite';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { MIGRATIONS, upgradeRecords } from './migrations.ts';
import type { Queries, Value } from './queries.ts';

// The driver is loaded with `require` because its CommonJS entry loads faster than its ES module.
const { DatabaseSync, backup } = createRequire(import.meta.url)('@photostructure/sqlite') as typeof Sqlite;

/** Errors are recognized by SQLite's message, because the driver gives no result code when a query fails partway. */
const SQLITE = {
  BUSY: 'database is locked',
  IOERR: 'disk I/O error',
  CORRUPT: 'database disk image is malformed',
  FULL: 'database or disk is full',
  NOTADB: 'file is not a database',
};

const SHRINK_PAGES = 256;
const LOCK_WAIT_MS = 2000;

/** SQLite with cached statements, transactions, and errors that a person can act on. */
export class Database implements Queries {
  /** Called after each transaction. */
  committed?: () => void;
  readonly #file: string;
  readonly #sqlite: Sqlite.DatabaseSyncInstance;
  readonly #statements = new Map<string, Sqlite.StatementSyncInstance>();

  constructor(file: string, migrations = MIGRATIONS) {
    this.#file = file;
    try {
      this.#sqlite = new DatabaseSync(file, { timeout: LOCK_WAIT_MS });
    } catch (error) {
      throw new AfterturnError(
        'bad_store',
        `Cannot open ${file} (${messageOf(error)}). Check its folder and permissions.`,
      );
    }
    try {
      this.#prepare(migrations);
    } catch (error) {
      this.#sqlite.close();
      throw error;
    }
  }

  run(sql: string, ...values: Value[]): void {
    this.#withClearErrors(() => this.#statement(sql).run(...values));
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return this.#withClearErrors(() => this.#statement(sql).all(...values));
  }

  /** Passes the rows to a reader that may stop early. The reader must not run the same query meanwhile. */
  reading<Row, Result>(sql: string, values: Value[], read: (rows: Iterable<Row>) => Result): Result {
    return this.#withClearErrors(() => read(this.#statement(sql).iterate(...values)));
  }

  get<Row>(sql: string, ...values: Value[]): Row | undefined {
    return this.all<Row>(sql, ...values)[0];
  }

  exec(sql: string): void {
    this.#withClearErrors(() => this.#sqlite.exec(sql));
  }

  /** Every commit survives a crash of the process. A `synced` one also survives a power cut, at the price of an fsync. */
  transaction(synced: boolean, work: () => void): void {
    if (synced) this.exec('PRAGMA synchronous = FULL');
    try {
      this.run('BEGIN IMMEDIATE');
      work();
      this.run('COMMIT');
      this.committed?.();
    } finally {
      if (this.#sqlite.isTransaction) this.exec('ROLLBACK');
      if (synced) this.exec('PRAGMA synchronous = NORMAL');
    }
  }

  /** Returns some free pages to the file system. The result is false once no free page is left. */
  shrinkSlice(): boolean {
    this.exec(`PRAGMA incremental_vacuum(${SHRINK_PAGES})`);
    if (this.freeShare > 0) return true;
    this.emptyLog();
    return false;
  }

  /** Checkpoints and truncates the write-ahead log, unless something is reading it. */
  emptyLog(): void {
    // Waiting for a reader, such as a backup, would block every thread. A later checkpoint is just as good.
    this.exec('PRAGMA busy_timeout = 0');
    try {
      this.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      this.exec(`PRAGMA busy_timeout = ${LOCK_WAIT_MS}`);
    }
  }

  get bytes(): number {
    const sql = 'SELECT page_count * page_size AS bytes FROM pragma_page_count, pragma_page_size';
    return this.get<{ bytes: number }>(sql)?.bytes ?? 0;
  }

  /** The share of the file that shrinking would return. */
  get freeShare(): number {
    const sql = 'SELECT 1.0 * freelist_count / page_count AS share FROM pragma_freelist_count, pragma_page_count';
    return this.get<{ share: number }>(sql)?.share ?? 0;
  }

  /** Makes a consistent copy off the main thread, while the database stays in use. */
  async copyTo(file: string): Promise<void> {
    // With its own connection and a single step, the backup reads one snapshot and never has to restart.
    const source = new DatabaseSync(this.#file, { readOnly: true });
    try {
      await backup(source, file, { rate: -1 });
    } catch (error) {
      throw this.#explained(error);
    } finally {
      source.close();
    }
  }

  close(): void {
    try {
      // The driver really closes only after garbage collection, which is too late for SQLite's own final checkpoint.
      this.exec('PRAGMA wal_checkpoint(TRUNCATE)');
    } finally {
      this.#sqlite.close();
    }
  }

  #prepare(migrations: readonly string[]): void {
    const version = this.get<{ user_version: number }>('PRAGMA user_version')?.user_version ?? 0;
    if (version > migrations.length) {
      const problem = `${this.#file} has format ${version}, from a newer Afterturn; this one reads up to ${migrations.length}.`;
      throw new AfterturnError('bad_store', `${problem} Upgrade Afterturn. Nothing was changed.`);
    }
    // Pages are small because most commits touch a few small rows, and a row can leave half a page unused.
    if (version === 0) this.exec('PRAGMA page_size = 1024; PRAGMA auto_vacuum = INCREMENTAL');
    this.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA journal_size_limit = 4194304');
    this.exec('PRAGMA secure_delete = ON');
    if (version === migrations.length) return;
    if (version > 0) this.#backUpBeforeMigration(version);
    this.transaction(false, () => {
      for (const step of migrations.slice(version)) this.exec(step);
      if (migrations === MIGRATIONS) upgradeRecords(this, version);
      this.exec(`PRAGMA user_version = ${migrations.length}`);
    });
  }

  /** Backs up the database before a migration. The copy gets its final name only once it is complete. */
  #backUpBeforeMigration(version: number): void {
    const unfinished = `${this.#file}.unfinished`;
    for (const file of [unfinished, `${unfinished}-journal`]) rmSync(file, { force: true });
    this.run('VACUUM INTO ?', unfinished);
    renameSync(unfinished, `${this.#file}.format-${version}.${Date.now()}.backup`);
  }

  #statement(sql: string): Sqlite.StatementSyncInstance {
    const statement = this.#statements.get(sql) ?? this.#sqlite.prepare(sql);
    this.#statements.set(sql, statement);
    return statement;
  }

  #withClearErrors<Result>(work: () => Result): Result {
    try {
      return work();
    } catch (error) {
      throw this.#explained(error);
    }
  }

  #explained(error: unknown): unknown {
    const cause = messageOf(error);
    switch (Object.values(SQLITE).find((text) => cause.endsWith(text))) {
      case SQLITE.FULL:
      case SQLITE.IOERR:
        return new AfterturnError(
          'disk_full',
          `Cannot write to ${this.#file} (${cause}). Free some disk space; work resumes by itself.`,
        );
      case SQLITE.BUSY:
        return new AfterturnError(
          'bad_store',
          `Another program has locked ${this.#file}. Close it; work resumes by itself.`,
        );
      case SQLITE.CORRUPT:
      case SQLITE.NOTADB: {
        const next = 'Put a backup in its place, or move it away to start empty. Afterturn has not touched it.';
        return new AfterturnError('bad_store', `${this.#file} is damaged (${cause}). ${next}`);
      }
      default:
        return error;
    }
  }
}

/** Deletes the copies that migrations left beside `file`, if they hold this thread. */
export function deleteCopiesWith(file: string, threadId: string): void {
  const copies = readdirSync(path.dirname(file))
    .map((name) => path.join(path.dirname(file), name))
    .filter((copy) => copy.startsWith(file) && /^\.format-\d+\.\d+\.backup$/.test(copy.slice(file.length)));
  for (const copy of copies) if (mayHold(copy, threadId)) rmSync(copy, { force: true });
}

function mayHold(copy: string, threadId: string): boolean {
  let sqlite: Sqlite.DatabaseSyncInstance | undefined;
  try {
    sqlite = new DatabaseSync(copy, { readOnly: true });
    // A prepared statement would keep the file open until garbage collection, and Windows could not delete it.
    const ids = new Set<unknown>();
    sqlite.function('collect', (id: unknown) => void ids.add(id));
    sqlite.exec('SELECT collect(id) FROM threads');
    return ids.has(threadId);
  } catch {
    return true;
  } finally {
    sqlite?.close();
  }
}

/** Locks `file` until it is released or the process ends. Returns nothing if another process has the lock. */
export function tryLock(file: string): { release(): void } | undefined {
  const lock = new DatabaseSync(file);
  try {
    lock.exec('PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE');
    return { release: () => lock.close() };
  } catch (error) {
    lock.close();
    if (messageOf(error).endsWith(SQLITE.BUSY)) return undefined;
    throw error;
  }
}
