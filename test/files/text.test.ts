import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editorLink } from '../../src/client/editors.ts';
import { FileIndex } from '../../src/daemon/folders/file-index.ts';
import { splitLines } from '../../src/protocol/line-ends.ts';
import { mentionsIn } from '../../src/web/files/mentions.ts';
import { withLineEndsOf } from '../../src/workspace/line-ends.ts';

test('a text that goes through the editor unchanged is saved as it was', () => {
  const texts = fc.string({ unit: fc.constantFrom('a', 'b', '\n', '\r', '\r\n'), maxLength: 30 });
  fc.assert(
    fc.property(texts, (old) => {
      expect(withLineEndsOf(old, splitLines(old).lines.join('\n'))).toBe(old);
      expect(withLineEndsOf(old, old)).toBe(old);
    }),
    { numRuns: 2000 },
  );
});

test.each([
  ['a\r\nb\r\n', 'a\nb\nc\n', 'a\r\nb\r\nc\r\n'],
  ['a\nb', 'a\r\nB', 'a\nB'],
  ['a\rb\r', 'a\nB\n', 'a\rB\r'],
  ['}\n}\r\nx\n}\r\n', '}\n}\n}\n', '}\n}\r\n}\r\n'],
  ['a\nb\r\nc', 'a\nb\nc\nd', 'a\nb\r\nc\r\nd'],
])('%j edited to %j is saved as %j', (old, text, saved) => {
  expect(withLineEndsOf(old, text)).toBe(saved);
});

test.each([
  ['See src/a.ts:12.', 'src/a.ts:12', { path: 'src/a.ts', line: 12 }],
  ['It is in a.ts.', 'a.ts', { path: 'a.ts' }],
  ['    at run (file:///home/me/a.js:3:7)', '/home/me/a.js:3:7', { path: '/home/me/a.js', line: 3, column: 7 }],
  ['src/a.ts(4,2): error', 'src/a.ts(4,2)', { path: 'src/a.ts', line: 4, column: 2 }],
  ['File "app/m.py", line 9, in f', 'app/m.py", line 9', { path: 'app/m.py', line: 9 }],
  ['(a.ts, lines 3-5)', 'a.ts, lines 3-5', { path: 'a.ts', line: 3, endLine: 5 }],
  ['@docs/größe.md#L2-L4', 'docs/größe.md#L2-L4', { path: 'docs/größe.md', line: 2, endLine: 4 }],
  ['app/(shop)/[id]/page.tsx', 'app/(shop)/[id]/page.tsx', { path: 'app/(shop)/[id]/page.tsx' }],
  ['C:\\app\\a.cs:8', 'C:\\app\\a.cs:8', { path: 'C:\\app\\a.cs', line: 8 }],
  ['https://example.com/a.ts 1.5 .env', '.env', { path: '.env' }],
])('the path in %j is found', (text, written, position) => {
  const mentions = mentionsIn(text);
  expect(mentions).toMatchObject([position]);
  expect(text.slice(mentions[0].start, mentions[0].end)).toBe(written);
});

test('the finder puts the closest name first, however many others match', async () => {
  const others = Array.from({ length: 5000 }, (_, at) => `index/${at}/my-index.ts`);
  const index = await FileIndex.of([...others, 'a/very/deep/folder/index.ts', 'src/Café Menu.tsx']);
  expect(index.search('index.ts', 30)[0]).toBe('a/very/deep/folder/index.ts');
  expect(index.search('4321 my', 30)).toEqual(['index/4321/my-index.ts']);
  for (const query of ['cafe', 'menu src', 'scm']) expect(index.search(query, 30)).toEqual(['src/Café Menu.tsx']);
});

test("each editor's link names the file and the line, here and over SSH", () => {
  const target = { root: '/my app', path: 'a#1.ts', line: 3 };
  const links = (more = {}) =>
    (['vscode', 'cursor', 'zed', 'idea'] as const).map((editor) => editorLink(editor, { ...target, ...more }));
  expect(links()).toEqual([
    ...['vscode', 'cursor', 'zed'].map((scheme) => `${scheme}://file/my%20app/a%231.ts:3:1`),
    'jetbrains://idea/navigate/reference?project=my%20app&path=a%231.ts%3A2%3A0',
  ]);
  expect(links({ ssh: 'ssh://me@box:2222' })).toEqual([
    ...['vscode', 'cursor'].map((scheme) => `${scheme}://vscode-remote/ssh-remote+me@box:2222/my%20app/a%231.ts:3:1`),
    'zed://ssh/me@box:2222/my%20app/a%231.ts:3:1',
    'jetbrains-gateway://connect#type=ssh&deploy=false&host=box&port=2222&user=me&projectPath=%2Fmy%20app',
  ]);
  expect(links({ root: 'C:\\app' })[0]).toBe('vscode://file/C:/app/a%231.ts:3:1');
});
