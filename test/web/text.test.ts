import fc from 'fast-check';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { clip } from '../../src/web/code/clip.ts';
import { indexesIn, partsOf } from '../../src/web/code/patch-parts.ts';
import { BlockSplitter } from '../../src/web/markdown/blocks.ts';
import { RowBuilder } from '../../src/web/timeline/rows.ts';
import { splitAtUrls } from '../../src/web/ui/urls.ts';

const LINES = [
  '',
  '',
  'text',
  '# Title',
  '#tag',
  '- item',
  '  more',
  '    code',
  '1. one',
  '2',
  '> quote',
  '```',
  '---',
  '| a |',
  '|---|',
  '===',
  '<div>',
];

test('a reply is cut into the same blocks however it streams, and they read as the whole does', () => {
  const html = (source: string) => marked.parse(source).replace(/\s+/g, '');
  const streams = fc.tuple(
    fc.array(fc.constantFrom(...LINES), { maxLength: 25, size: 'max' }),
    fc.integer({ min: 1, max: 9 }),
  );
  fc.assert(
    fc.property(streams, ([lines, size]) => {
      const text = lines.join('\n');
      const splitter = new BlockSplitter();
      for (let end = size; end < text.length; end += size) {
        expect(splitter.split(text.slice(0, end), true).join('')).toBe(text.slice(0, end));
      }
      const blocks = splitter.split(text, false);
      expect(blocks).toEqual(new BlockSplitter().split(text, false));
      expect(blocks.map(html).join('')).toBe(html(text));
    }),
    { seed: 1, numRuns: 1000 },
  );
});

test('clipping loses nothing, and shows a bounded part', () => {
  const lines = fc.array(fc.oneof(fc.nat(5), fc.nat(6000)), { maxLength: 60, size: 'max' });
  fc.assert(
    fc.property(lines, (lengths) => {
      const text = lengths.map((length) => 'x'.repeat(length)).join('\n');
      const { head, middle, tail } = clip(text, { lines: 10, chars: 500 });
      expect(head + middle + tail).toBe(text);
      expect(head.length + tail.length).toBeLessThanOrEqual(4500);
      expect((head + tail).split('\n').length).toBeLessThanOrEqual(24);
    }),
    { seed: 1 },
  );
});

test("a diff's parts hold every line once, unified or split, and none is large", () => {
  const run = fc.tuple(fc.constantFrom('added', 'removed', 'same'), fc.nat(200), fc.constantFrom(0, 40, 9000));
  fc.assert(
    fc.property(fc.array(run, { maxLength: 6 }), fc.boolean(), (runs, isSplit) => {
      const lines = runs.flatMap(([kind, count, chars]) => Array(count).fill({ kind, text: 'x'.repeat(chars) }));
      const parts = partsOf(lines, isSplit).map(indexesIn);
      expect(parts.flat().sort((a, b) => a - b)).toEqual([...lines.keys()]);
      for (const part of parts) {
        expect(part.length).toBeLessThanOrEqual(300);
        expect(part.reduce((sum, index) => sum + lines[index].text.length, 0)).toBeLessThan(50_000);
      }
    }),
    { seed: 1 },
  );
});

test("more of a turn's last reply leaves the rows of its earlier ones as they are", () => {
  const builder = new RowBuilder();
  const earlier = { id: 'a', kind: 'text', status: 'completed', text: 'First.' };
  const rowsWith = (text: string) => {
    const items = [earlier, { id: 'b', kind: 'text', status: 'running', text }];
    return builder.ofItems({ items }, { turnId: 't' }, true, { toggled: new Set(), launchers: new Set() });
  };
  const [before, after] = [rowsWith('Sec'), rowsWith('Second.')];
  expect(after[0]).toBe(before[0]);
  expect(after[1].blocks).toEqual(['Second.']);
});

test.each([
  ['  ➜  Local:   http://localhost:5173/\n', ['http://localhost:5173/']],
  ['Serving on port 8000 (http://[::1]:8000/) ...', ['http://[::1]:8000/']],
  ['See https://a.test/x_(y)?q=1&r=%20#z, or "HTTP://b.test".', ['https://a.test/x_(y)?q=1&r=%20#z', 'HTTP://b.test']],
  [
    '│http://a.test│ <https://b.test/é> {"url":"http://c.test\\n"}',
    ['http://a.test', 'https://b.test/é', 'http://c.test'],
  ],
  ['[![badge](https://a.test/b.svg)](https://c.test)', ['https://a.test/b.svg', 'https://c.test']],
  ['http://a.test\u202e/tset.b', ['http://a.test']],
  ['javascript:alert(1) file:///etc/hosts xhttp://a.test http:// http://...', []],
])('the addresses in %j are links, and no text is lost', (text, addresses) => {
  const parts = splitAtUrls(text);
  expect([parts.filter((_, at) => at % 2), parts.join('')]).toEqual([addresses, text]);
});
