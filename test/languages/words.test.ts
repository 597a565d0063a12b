import { expect, test } from 'vitest';
import { readDaemonCatalog } from '../../src/web/language/build/catalogs.ts';
import { negotiate } from '../../src/web/language/choice.ts';
import { sentenceTranslator } from '../../src/web/language/sentences.ts';
import { t } from '../../src/web/language/text.ts';
import { formatCompact, formatCost, formatDuration } from '../../src/web/ui/format.ts';

test.each([
  [['zh'], null, 'zh-CN', 'zh-CN'],
  [['zh-Hans-SG', 'en'], null, 'zh-CN', 'zh-CN'],
  [['zh-TW'], null, 'zh-CN', 'zh-CN'],
  [['ja', 'zh-CN', 'en-US'], null, 'zh-CN', 'zh-CN'],
  [['en-GB', 'zh-CN'], null, 'en', 'en-GB'],
  [['de-DE'], null, 'en', 'en'],
  [['en-US@posix'], null, 'en', 'en'],
  [[], null, 'en', 'en'],
  [['en-US'], 'zh-CN', 'zh-CN', 'zh-CN'],
  [['zh-CN'], 'en', 'en', 'en'],
  [['zh-CN'], 'removed', 'zh-CN', 'zh-CN'],
])(
  'a browser that wants %j, with the choice %s, gets %s with the formats of %s',
  (wanted, choice, language, locale) => {
    expect(negotiate(wanted, choice)).toEqual({ language, locale });
  },
);

test('a value is shown as it is, whatever it holds', () => {
  const name = String.raw`{name} <b>'#' $& C:\u0041`;
  expect(t('{count, plural, other {# in {name}}}', { count: 1200, name })).toBe(`1,200 in ${name}`);
});

test('figures are short', () => {
  expect([999, 1499, 999_499, 999_500, 1_250_001, 2e9].map(formatCompact).join(' ')).toBe('999 1k 999k 1M 1.3M 2B');
  expect([0, 0.001, 1234.5].map(formatCost)).toEqual(['$0.00', '<$0.01', '$1,234.50']);
  expect([20, 61_000, 3_720_000].map(formatDuration)).toEqual(['0.1 s', '1 min 1 s', '1 h 2 min']);
});

test.each([
  ['This thread is archived. Restore it first.', '此对话已归档。请先恢复它。'],
  ['Switched from Auto to $&.', '已从 Auto 切换到 $&。'],
  ['The check failed with exit code 2. It is new. Try again.', '检查失败，退出码为 2。It is new. 请重试。'],
  ['No one knows. This one. Either.', 'No one knows. This one. Either.'],
  ['constructor', 'constructor'],
  ['', ''],
])("the daemon's %j reads %j in Chinese", (english, chinese) => {
  expect(sentenceTranslator(Object.fromEntries(readDaemonCatalog('zh-CN')))(english)).toBe(chinese);
});
