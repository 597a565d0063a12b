// Indexes the records that the triggers on `records` have queued. Each slice is one commit, so a crash loses nothing.
import { folded, splitWords } from '../../protocol/search-words.ts';
import type { Database } from '../database.ts';
import { ANYTHING, addTerms, LOOKED_UP_CHARS } from './terms.ts';
import { searchedAt, textOf } from './text.ts';

const KEYS_AT_ONCE = 64;
const PIECE_CHARS = 8192;
/** FTS5 inserts a record's terms in one blocking step, so they are limited. A megabyte of code has fewer. */
const MAX_TERMS = 50_000;
const MERGE_PAGES = 64;
/** A level of the index is rewritten once this share of its entries has been removed. */
const REMOVED_PERCENT = 10;

/** A record whose text is being read, up to `at` so far. */
interface Reading {
  key: number;
  text: string;
  at: number;
  terms: Set<string>;
}

export class SearchIndex {
  readonly #db: Database;
  #paused?: Reading;

  constructor(db: Database) {
    this.#db = db;
  }

  get hasRemovals(): boolean {
    return this.#db.get('SELECT 1 FROM search_queue WHERE key < 0 LIMIT 1') !== undefined;
  }

  /** Indexes queued records for up to `forMs`. Removals come first, because a new record can reuse a key. */
  addSlice(forMs: number): void {
    const db = this.#db;
    const deadline = performance.now() + forMs;
    db.transaction(false, () => {
      let done = Number.MIN_SAFE_INTEGER;
      for (const { key, begun } of this.#queued()) {
        if (key < 0) db.run('DELETE FROM search_index WHERE rowid = CAST(? AS INTEGER)', -key);
        else if (!this.#add(begun && this.#paused?.key === key ? this.#paused : this.#begin(key), deadline)) break;
        done = key;
        if (performance.now() > deadline) break;
      }
      db.run('DELETE FROM search_queue WHERE key <= ?', done);
    });
  }

  /**
   * Rewrites a small part of the index without its removed records, and returns false if nothing was left to do. FTS5's
   * automatic merging is off because it would repeat the work after each tenth of a long thread was deleted.
   */
  compactSlice(): boolean {
    const db = this.#db;
    const changes = () => db.get<{ count: number }>('SELECT total_changes() AS count')?.count ?? 0;
    const tell = (command: string, value: number) =>
      db.exec(`INSERT INTO search_index (search_index, rank) VALUES ('${command}', ${value})`);
    let hasWorked = false;
    db.transaction(false, () => {
      tell('deletemerge', REMOVED_PERCENT);
      const before = changes();
      tell('merge', MERGE_PAGES);
      // FTS5's documentation says that a merge did some work if the count of changes rose by two or more.
      hasWorked = changes() - before >= 2;
      tell('deletemerge', 0);
    });
    return hasWorked;
  }

  *#queued(): Generator<{ key: number; begun: number }> {
    const sql = `SELECT key, begun FROM search_queue WHERE key > ? ORDER BY key LIMIT ${KEYS_AT_ONCE}`;
    for (let after: number | undefined = Number.MIN_SAFE_INTEGER; after !== undefined; ) {
      const rows: { key: number; begun: number }[] = this.#db.all(sql, after);
      yield* rows;
      after = rows.at(-1)?.key;
    }
  }

  #begin(key: number): Reading {
    const searched = searchedAt(this.#db, key);
    return { key, text: searched ? folded(textOf(searched)) : '', at: 0, terms: new Set() };
  }

  /** Returns false if time ran out. The next slice continues from there, unless the record has changed meanwhile. */
  #add(reading: Reading, deadline: number): boolean {
    const { key, text, terms } = reading;
    this.#paused = undefined;
    while (reading.at < text.length && terms.size <= MAX_TERMS) {
      for (const word of splitWords(text.slice(reading.at, reading.at + PIECE_CHARS + LOOKED_UP_CHARS)))
        addTerms(terms, word);
      reading.at += PIECE_CHARS;
      if (reading.at < text.length && performance.now() > deadline) {
        this.#paused = reading;
        this.#db.run('UPDATE search_queue SET begun = 1 WHERE key = ? AND NOT begun', key);
        return false;
      }
    }
    const listed = terms.size > MAX_TERMS ? ANYTHING : [...terms].join(' ');
    this.#db.run('INSERT OR REPLACE INTO search_index (rowid, terms) VALUES (CAST(? AS INTEGER), ?)', key, listed);
    return true;
  }
}
