// Heads as format 2 stored them, opened by this build.
import path from 'node:path';
import { expect, test } from 'vitest';
import { Database } from '../../src/store/database.ts';
import { HeadStore } from '../../src/store/head-store.ts';
import { MIGRATIONS } from '../../src/store/migrations.ts';
import { scratchFolder } from '../support/scratch.ts';

function upgraded(...heads) {
  const file = path.join(scratchFolder(), 'afterturn.db');
  const old = new Database(file, MIGRATIONS.slice(0, 2));
  for (const head of heads)
    old.run("INSERT INTO threads VALUES (NULL, ?, 0, 0, 0, 0, '{}', ?)", head.id, JSON.stringify(head));
  old.close();
  const db = new Database(file);
  const read = heads.map(({ id }) => new HeadStore(db).get(id));
  db.close();
  return read;
}

test('wakes that were pending or sent keep their delegated threads', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((id) => ({ id, delegated: true }));
  const waking = { id: 'waking', untold: ['a', 'b'], wake: { id: 'wake-7', taskIds: ['c'], taken: true } };
  expect(upgraded(waking, { id: 'plain' })).toEqual([
    { id: 'waking', pendingWakes: [a, b], wake: { id: 'wake-7', reasons: [c], taken: true } },
    { id: 'plain' },
  ]);
});
