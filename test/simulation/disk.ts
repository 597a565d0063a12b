import { AfterturnError } from '../../src/protocol/errors.ts';
import { Database } from '../../src/store/database.ts';
import type { World } from './world.ts';

// One for all seeds, because creating tables and preparing statements would cost more than a seed does.
const database = new Database(':memory:');
const TABLES = database.all<{ name: string }>(
  "SELECT name FROM pragma_table_list WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
);
const REFUSAL = new AfterturnError('disk_full', 'The simulated disk refused.');

/** Real SQLite in memory, which can fill up, and lose its unsynced commits to a power cut. */
export class Disk {
  isFull = false;
  /** From when a daemon has had time to write what it could not. */
  calmAt = 0;
  commits = 0;
  readonly #world: World;
  #hasUnsynced = false;
  #isWriting = false;

  constructor(world: World) {
    this.#world = world;
    for (const { name } of TABLES) database.run(`DELETE FROM ${name}`);
  }

  /** The database as one daemon has it. Once that daemon is dead, it writes nothing. */
  openedBy(daemon: { alive: boolean; committed(): void }): Database {
    const world = this.#world;
    const transaction = (synced, work) => {
      const attempt = () => {
        this.#isWriting = true;
        try {
          work();
        } finally {
          this.#isWriting = false;
        }
        world.boundary();
        if (!daemon.alive || this.isFull) throw REFUSAL;
      };
      if (!daemon.alive) throw REFUSAL;
      // Syncing means nothing in memory, and asking for it takes time.
      if (world.cutsPower) this.#revocably(synced, attempt);
      else database.transaction(false, attempt);
      this.commits++;
      daemon.committed();
      world.boundary();
    };
    return {
      transaction,
      // Outside a transaction, a statement is a commit of its own.
      run: (sql, ...values) =>
        this.#isWriting ? database.run(sql, ...values) : transaction(false, () => database.run(sql, ...values)),
      all: database.all.bind(database),
      get: database.get.bind(database),
      reading: database.reading.bind(database),
    };
  }

  loseUnsynced(): void {
    if (this.#hasUnsynced) database.run('ROLLBACK');
    this.#hasUnsynced = false;
  }

  /** Unsynced commits wait in an outer transaction, until a synced one or the system's own writeback. */
  #revocably(synced: boolean, work: () => void): void {
    if (!this.#hasUnsynced) database.run('BEGIN');
    this.#hasUnsynced = true;
    database.run('SAVEPOINT one');
    try {
      work();
    } catch (error) {
      database.run('ROLLBACK TO one');
      throw error;
    } finally {
      database.run('RELEASE one');
    }
    if (!synced && !this.#world.choose.chance('disk writes back', 0.1)) return;
    database.run('COMMIT');
    this.#hasUnsynced = false;
  }
}
