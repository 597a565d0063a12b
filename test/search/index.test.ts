// The index against the store, with no daemon.
import path from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { folded, splitAtMatches, wordsOf } from '../../src/protocol/search-words.ts';
import { cutRecords } from '../../src/store/branch-store.ts';
import { Database } from '../../src/store/database.ts';
import { find } from '../../src/store/search/find.ts';
import { indexSlice } from '../../src/store/search/indexing.ts';
import { Store } from '../../src/store/store.ts';
import { newThread } from '../../src/thread/state.ts';
import { scratchFolder } from '../support/scratch.ts';

function openStore(file = ':memory:') {
  const { db, heads, records } = new Store(new Database(file));
  onTestFinished(() => db.close());
  heads.write(newThread({ id: 't', agent: 'claude', cwd: '/', settings: {} }, 0).head);
  return {
    db,
    put: (seq: number, text: string) =>
      records.write('t', 1, {
        type: 'put',
        kind: 'item',
        record: { id: `${seq}`, seq, kind: 'text', status: 'completed', startedAt: 0, text },
      }),
    index: (forMs = Number.POSITIVE_INFINITY) => indexSlice(db, forMs),
    async search(q: string, { limit = 2, forMs = Number.POSITIVE_INFINITY } = {}) {
      const ids = [];
      for (let before = Number.MAX_SAFE_INTEGER; before !== undefined; ) {
        const page = await find(db, { words: wordsOf(q), before, limit, forMs });
        ids.push(...page.hits.map(({ itemId }) => Number(itemId)));
        before = page.next;
      }
      return ids;
    },
  };
}

test.each([
  ['call getUserAccountById(id)', 'useracc', 'userid'],
  ['这个数据库连接失败了', '连接', '接连'],
  ['这个数据库连接失败了', '库', '表'],
  ['データベース接続 OK', 'ベース接', 'ベース続'],
  ['ÉCOLE İSTANBUL ΟΔΟΣ', 'école istanbul οδοσ', 'ecole'],
  ['cafe\u0301 au lait', 'café', 'cafés'],
  ['say "a*b" NEAR(x) 100% a_b c:\\d `e`', '"a*b" near(x) 100% c:\\d `e`', 'a%b'],
  ['if (a) b', '(a', 'a OR c'],
  ['const string = reconstruct()', 'construct', 'constring'],
  ['abc bcd', 'bcd abc', 'abcd'],
  ['before\0after 🙂', 'after 🙂', '🙃'],
])('%j is found by %j and not by %j, before indexing and after', async (text, found, missed) => {
  const { put, index, search } = openStore();
  put(1, text);
  expect([await search(found), await search(missed)]).toEqual([[1], []]);
  index();
  expect([await search(found), await search(missed)]).toEqual([[1], []]);
});

test('through any edits, rewinds and half-done indexing, the pages hold exactly the items with the words', async () => {
  const text = (maxLength) => fc.string({ unit: fc.constantFrom(...'aAb"*\\ 数据🙂Σ'), minLength: 1, maxLength });
  const seq = fc.integer({ min: 1, max: 8 });
  const step = fc.oneof(
    { weight: 4, arbitrary: fc.record({ seq, text: text(30) }) },
    fc.record({ cut: seq }),
    { weight: 2, arbitrary: fc.record({ forMs: fc.constantFrom(-1, 1e9) }) },
    { weight: 3, arbitrary: fc.record({ from: seq, start: fc.nat(10), length: fc.integer({ min: 1, max: 6 }) }) },
  );
  const property = fc.asyncProperty(fc.array(step, { minLength: 20, maxLength: 50 }), async (steps) => {
    const { db, put, index, search } = openStore();
    const items = new Map<number, string>();
    for (const step of steps) {
      if ('text' in step) {
        put(step.seq, step.text);
        items.set(step.seq, step.text);
      } else if ('cut' in step) {
        cutRecords(db, 't', step.cut);
        for (const seq of items.keys()) if (seq >= step.cut) items.delete(seq);
      } else if ('forMs' in step) index(step.forMs);
      else {
        const q =
          [...(items.get(step.from) ?? '')]
            .slice(step.start, step.start + step.length)
            .join('')
            .trim() || 'aab';
        const expected = [...items].filter(([, text]) => wordsOf(q).every((word) => folded(text).includes(word)));
        expect(await search(q)).toEqual(expected.map(([seq]) => seq).reverse());
      }
    }
    index();
    expect(db.get('SELECT count(*) AS count FROM search_index').count).toBe(items.size);
    db.exec("INSERT INTO search_index (search_index) VALUES ('integrity-check')");
  });
  await fc.assert(property, { seed: 8, numRuns: 100 });
});

test('a page that runs out of time is taken up by the next', async () => {
  const { db, put, search } = openStore();
  db.transaction(false, () => {
    for (let seq = 1; seq <= 3000; seq++) put(seq, seq % 1000 === 1 ? 'zq' : 'other words '.repeat(50));
  });
  expect(await search('zq', { limit: 20, forMs: 0 })).toEqual([2001, 1001, 1]);
});

test('a slice of indexing that fails halfway leaves its items queued', async () => {
  const { db, put, index, search } = openStore(path.join(scratchFolder(), 'store.db'));
  put(1, 'heron');
  db.exec("CREATE TEMP TRIGGER crash BEFORE DELETE ON search_queue BEGIN SELECT RAISE(ABORT, 'crash'); END");
  expect(index).toThrow('crash');
  expect(await search('heron')).toEqual([1]);
  db.exec('DROP TRIGGER crash');
  index();
  expect([await search('heron'), db.all('SELECT * FROM search_queue')]).toEqual([[1], []]);
});

test('matches are marked where they stand', () => {
  expect(splitAtMatches('İ Foo foobar', wordsOf('foo FOOBAR'))).toEqual(['İ ', 'Foo', ' ', 'foobar', '']);
});
