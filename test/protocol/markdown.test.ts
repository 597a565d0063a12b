import { expect, test } from 'vitest';
import { markdownRows } from '../../src/cli/terminal/markdown.ts';
import { definitionsIn, parseMarkdown } from '../../src/protocol/markdown/parse.ts';
import { withoutMarkdown } from '../../src/protocol/markdown/plain-text.ts';

const shown = (markdown: string) => withoutMarkdown(markdown).replace(/\s+/g, ' ').trim();
const spansOf = (markdown: string) =>
  parseMarkdown(markdown)[0]
    .tokens.filter(({ type }) => type !== 'text' && type !== 'escape')
    .map(({ type, text }) => `${type} ${text}`);

test.each([
  'cp ~/.bashrc backup and PATH=~/bin',
  '3~5 or 7~9',
  'Edit __init__.py and __main__',
  '2*3*4, x**2 + y**2 and (a+b)*(c+d)*e',
  'Match src/*.ts and lib/*.js',
  'Skip *.test.* and **/dist/** and src/**/a/**/b',
  'SELECT count(*), max(*) with "*" or "*"',
  'char *a = b*c',
  'C:\\Users\\me\\.claude\\_old and \\\\server\\share',
  'sed s/\\(a\\)\\.b/c/ and [^a-z]',
  'Call handlers[name](event)',
  '[ERROR]: failed',
  '[1]: https://example.invalid/source',
  'It costs $5 and $10, or $5-$10, or $1,000/$2,000',
  'From $5, or 6$. US$3 and US$4',
  'Pay $20 per month ($240 a year) or ($)',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is shell
  'echo $HOME/$USER $PATH:$(pwd) ${a}/${b} "$x" "$"',
  'echo $$ and then kill $$',
])('%j loses no character, in the page or in a terminal', (text) => {
  expect(shown(text)).toBe(text);
  expect(markdownRows(text, 200)).toEqual([text]);
});

test.each([
  ['~~gone~~, *it*, _it_ and __two words__', ['del gone', 'em it', 'em it', 'strong two words']],
  ['**un**done (**.env**) **yes**/**no** **/help**', ['un', '.env', 'yes', 'no', '/help'].map((it) => `strong ${it}`)],
  ['Python**重点**内容', ['strong 重点']],
  ['$x$, $2x + 1$, $a*b*c$ and \\(n\\) for $5', ['math x', 'math 2x + 1', 'math a*b*c', 'math n']],
  ['So $$E = mc^2$$ or \\[a^2\\], not \\[this\\] or `$x$`', ['math E = mc^2', 'math a^2', 'codespan $x$']],
])('the marks in %j are marks', (text, spans) => {
  expect(spansOf(text)).toEqual(spans);
});

test('a table keeps the cells that a pipe in code would push out', () => {
  expect(shown('| a | b |\n|-|-|\n| `x | y` | z |\n| 1 | 2 | 3 |')).toBe('a, b x | y, z 1, 2 | 3');
});

test('a definition is hidden only if the text uses it', () => {
  const blocks = ['See [this][a].\n\n', '[a]: https://a.test\n', '[b]: https://b.test\n'];
  const types = blocks.map((block) => parseMarkdown(block, definitionsIn(blocks)).some(({ tokens }) => tokens));
  expect(types).toEqual([true, false, true]);
});

test('plain text has the words and none of the marks', () => {
  const markdown =
    '## Done\n\n> [!NOTE]\n> **All** `a_*b*` [tests](https://a.test) pass[^1] &amp; $x^2$\n\n- [x] one\n- two\\_2\n\n```sh\nls\n```\n\n[^1]: Twice.';
  expect(shown(markdown)).toBe('Done All a_*b* tests pass & x^2 one two_2 ls Twice.');
});
