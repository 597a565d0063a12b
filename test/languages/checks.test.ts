// The checks that keep the catalogs complete must find each kind of mistake.
import path from 'node:path';
import { expect, test } from 'vitest';
import { catalogProblems, sourceProblems } from '../../src/web/language/build/check.ts';
import { messagesIn } from '../../src/web/language/build/messages.ts';
import { WEB_ROOT } from '../../src/web/language/build/syntax.ts';

const FILE = path.join(WEB_ROOT, 'ui/Example.tsx');

test.each([
  ['<p>Hello</p>', 'outside t(): Hello'],
  ['<p>{count} files</p>', 'outside t(): files'],
  ["<p>{isOn ? 'on' : null}</p>", 'outside t(): on'],
  ['<input placeholder="name" />', 'outside t(): name'],
  ["const item = { label: 'undo' }", 'outside t(): undo'],
  ["const words = { accept: 'Allow it' }", 'outside t(): Allow it'],
  ["toast('Saved.')", 'outside t(): Saved.'],
  [`toast(\`\${name} is gone\`)`, 'outside t(): 0 is gone'],
  ["t('Stop {name}', { name: name ?? 'the task' })", 'outside t(): the task'],
  ['t(text)', 'must be a literal'],
  ["t('Stop {name}')", 'no value for name'],
  ["t('Stop {name', { name })", 'not valid ICU syntax'],
  [`t("Stop '{name}'", { name })`, 'does not use name'],
  ["tx('See <link>why</link>')", 'no value for <link>'],
])('%s is refused', (code, problem) => {
  expect(sourceProblems(FILE, code)).toEqual([expect.stringContaining(problem)]);
});

test.each([
  `<p className="muted small" title={t('Stop {name}', { name })}>{tx('Run <code>it</code>')}</p>`,
  "if (key === 'Home' && 'Notification' in window) box.closest('a, button')",
  "send('Keep going.'); // not translated: it is for the agent",
  "// not translated: names\nconst names = [\n'Android',\n'Linux']",
])('%s is accepted', (code) => {
  expect(sourceProblems(FILE, code)).toEqual([]);
});

test('a catalog must have each message and no other, with the same placeholders and tags', () => {
  const plural = '{count, plural, one {# file} other {# files}}';
  const code = `t('${plural}', { count }); tx('Run <code>{name}</code>', { name }); t('Open', { context: 'state' })`;
  const good = {
    [plural]: '{count} 个文件',
    'Run <code>{name}</code>': '运行 <code>{name}</code>',
    'Open @state': '开启',
  };
  const problems = (change = {}) =>
    catalogProblems(messagesIn(FILE, code), new Map(Object.entries({ ...good, ...change })));
  const unfit = [expect.stringContaining('other placeholders')];
  expect(problems()).toEqual([]);
  expect(problems({ 'Open @state': '' })).toEqual(['missing: Open @state']);
  expect(problems({ Close: '关闭' })).toEqual(['stale: Close']);
  expect(problems({ [plural]: '{n} 个文件' })).toEqual(unfit);
  expect(problems({ [plural]: '{count 个文件' })).toEqual(unfit);
  expect(problems({ 'Run <code>{name}</code>': '运行 {name}' })).toEqual(unfit);
});
