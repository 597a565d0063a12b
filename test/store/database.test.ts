import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { Database, deleteCopiesWith, tryLock } from '../../src/store/database.ts';
import { scratchFolder } from '../support/scratch.ts';

const FIRST = "CREATE TABLE notes (text); INSERT INTO notes VALUES ('kept')";
const SECOND = 'ALTER TABLE notes ADD COLUMN pinned DEFAULT 0';

function stored(migrations: string[]) {
  const file = path.join(scratchFolder(), 'test.db');
  new Database(file, migrations).close();
  return file;
}

function notesIn(file: string, migrations: string[]) {
  const db = new Database(file, migrations);
  const notes = db.all('SELECT * FROM notes').map((row) => ({ ...row }));
  db.close();
  return notes;
}

test('a migration keeps the data, and first leaves a backup that the older version opens', () => {
  const file = stored([FIRST]);
  expect(notesIn(file, [FIRST, SECOND])).toEqual([{ text: 'kept', pinned: 0 }]);
  const backups = fs.readdirSync(path.dirname(file)).filter((name) => name.endsWith('.backup'));
  expect(backups.map((name) => notesIn(path.join(path.dirname(file), name), [FIRST]))).toEqual([[{ text: 'kept' }]]);
});

test("a migration's copy is deleted only with a thread that it holds", () => {
  const first = `${FIRST}; CREATE TABLE threads (id); INSERT INTO threads VALUES ('old'), ('older')`;
  const file = stored([first]);
  notesIn(file, [first, SECOND]);
  const copiesLeft = ['new', 'old'].map((id) => {
    deleteCopiesWith(file, id);
    return fs.readdirSync(path.dirname(file)).filter((name) => name.endsWith('.backup')).length;
  });
  expect(copiesLeft).toEqual([1, 0]);
});

test('a migration that fails halfway changes nothing', () => {
  const file = stored([FIRST]);
  expect(() => new Database(file, [FIRST, `${SECOND}; DELETE FROM notes; not sql`])).toThrow();
  expect(notesIn(file, [FIRST])).toEqual([{ text: 'kept' }]);
});

test.for([
  ['from a newer version', (file) => notesIn(file, [FIRST, SECOND]), /format 2, from a newer Afterturn.*Upgrade/],
  ['overwritten', (file) => fs.writeFileSync(file, 'not a database '.repeat(500)), /is damaged.*backup/],
  ['cut short', (file) => fs.truncateSync(file, fs.statSync(file).size / 2), /is damaged.*backup/],
])('a database that is %s is refused and left as it was', ([, harm, message]) => {
  // A copy, because this process still shares memory with the connection that made the original.
  const file = path.join(scratchFolder(), 'copy.db');
  fs.copyFileSync(stored([FIRST]), file);
  harm(file);
  const before = fs.readFileSync(file);
  expect(() => new Database(file, [FIRST])).toThrow(message);
  expect(fs.readFileSync(file).equals(before)).toBe(true);
});

test('a write that does not fit is refused whole as a full disk, and works once there is room', () => {
  const db = new Database(stored([FIRST]), [FIRST]);
  const write = () =>
    db.transaction(true, () => {
      db.run('DELETE FROM notes');
      db.run('INSERT INTO notes VALUES (?)', 'x'.repeat(100_000));
    });
  db.exec('PRAGMA max_page_count = 8');
  expect(write).toThrow(expect.objectContaining({ code: 'disk_full', retryable: true }));
  expect(db.get('SELECT text FROM notes').text).toBe('kept');
  db.exec('PRAGMA max_page_count = 1000');
  write();
  expect(db.get('SELECT length(text) AS length FROM notes').length).toBe(100_000);
  db.close();
});

test('a lock has one holder at a time', () => {
  const file = path.join(scratchFolder(), 'lock');
  const first = tryLock(file);
  expect(tryLock(file)).toBeUndefined();
  first.release();
  expect(tryLock(file)).toBeDefined();
});

test('shrinking does not wait for a backup that is reading, and a write still waits for a lock', () => {
  const file = stored([FIRST]);
  const [db, reader] = [new Database(file, [FIRST]), new Database(file, [FIRST])];
  reader.exec('BEGIN; SELECT * FROM notes');
  db.run('DELETE FROM notes');
  const lockWait = () => db.get('PRAGMA busy_timeout').timeout;
  const waits = [];
  const exec = db.exec.bind(db);
  db.exec = (sql) => {
    if (sql.includes('checkpoint')) waits.push(lockWait());
    exec(sql);
  };
  while (db.shrinkSlice());
  expect([...waits, lockWait()]).toEqual([0, 2000]);
  reader.exec('COMMIT');
  for (const each of [reader, db]) each.close();
});
