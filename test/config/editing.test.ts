// A change to a settings file alters only the text of what it changes.
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { CONFIG_FORMAT } from '../../src/config/parse.ts';
import { withoutSecrets } from '../../src/config/secrets.ts';
import { changed, versionOf } from '../../src/daemon/settings/changes.ts';
import { parseValues } from '../../src/system/jsonc.ts';
import { withValue } from '../../src/system/jsonc-edit.ts';

const CONFIG = { ...CONFIG_FORMAT, kind: 'config', file: 'config', blank: '', shown: withoutSecrets } as const;

function edit(text: string, changes, { paired = false, version = versionOf(Buffer.from(text)) } = {}) {
  return changed(CONFIG, Buffer.from(text), { changes, version: version ?? undefined }, { paired })?.bytes.toString();
}

test.for([
  ['{\n  "a": 1 // one\n}', ['b'], 2, '{\n  "a": 1, // one\n  "b": 2\n}'],
  ['{\r\n\t"a": 1,\r\n}\r\n', ['b', 'c'], [1], '{\r\n\t"a": 1,\r\n\t"b": { "c": [1] },\r\n}\r\n'],
  ['{\n  // only a comment\n}', ['a'], 1, '{\n  // only a comment\n  "a": 1\n}'],
  ['// no value', ['a'], 1, '// no value\n{\n  "a": 1\n}\n'],
  ['{"a":1 /* x */}', ['b'], 2, '{"a":1, "b": 2 /* x */}'],
  ['{ "a" : /* x */ 1 }', ['a'], 2, '{ "a" : /* x */ 2 }'],
  ['{\n  "a": 1, // one\n  // two\n  "b": 2\n}', ['b'], undefined, '{\n  "a": 1 // one\n  // two\n}'],
  ['{\n  // one\n  "a": 1, // too\n  "b": 2\n}', ['a'], undefined, '{\n  // one\n  // too\n  "b": 2\n}'],
  ['{ "a": [1, 2, 3] }', ['a', 1], undefined, '{ "a": [1, 3] }'],
  ['{ "a": [1, 2] }', ['a', 1], undefined, '{ "a": [1] }'],
])('%j with %j as %j', ([text, path, value, wanted]) => {
  expect(withValue(text, path, value)).toBe(wanted);
});

test('in any layout, a change gives the right values and loses no comment', () => {
  const gap = fc.constantFrom('', ' ', '\n', '\r\n\t', ' /* c, } */ ', ' // c, }\n', '\n  // c, }\n  ');
  const keys = ['a', 'b', 'c', 'd'];
  const layout = [fc.subarray(keys), fc.infiniteStream(gap), fc.boolean()] as const;
  const change = [fc.constantFrom(...keys), fc.constantFrom(undefined, 'x', { long: 'x'.repeat(90) })] as const;
  fc.assert(
    fc.property(...layout, ...change, (present, gaps, hasTrailingComma, key, value) => {
      const space = () => gaps.next().value;
      const entries = present.map((each) => `${space()}"${each}": 1${space()}`).join(',');
      const text = `${space()}{${entries}${present.length && hasTrailingComma ? ',' : ''}${space()}}${space()}`;
      const after = withValue(text, [key], value);
      const wanted = { ...Object.fromEntries(present.map((each) => [each, 1])), [key]: value };
      expect(parseValues('file', Buffer.from(after), 'bad_config')).toEqual(wanted);
      expect(after.split('c, }').length).toBe(text.split('c, }').length);
    }),
    { numRuns: 3000 },
  );
});

const SECRETS = `\ufeff{
  "agents": { "claude": { "args": ["--key=s3cret"], /* mine */ "env": { "KEY": "s3cret" } } },
  "notify": [
    { "webhook": "https://example.com/s3cret", "headers": { "authorization": "s3cret" } },
    { "command": ["notifier", "s3cret"] }
  ]
}`;

test('values that are sent back as they were shown keep their secrets', () => {
  const shown = withoutSecrets(parseValues('config', Buffer.from(SECRETS), 'bad_config'));
  expect(JSON.stringify(shown)).not.toContain('s3cret');
  const changes = [
    { path: ['agents'], value: { claude: { ...shown.agents.claude, model: 'opus' } } },
    { path: ['notify', 0], value: { ...shown.notify[0], on: ['done'] } },
  ];
  expect(edit(SECRETS, changes)).toBe(
    SECRETS.replace('"s3cret" } } }', '"s3cret" }, "model": "opus" } }').replace(
      ' } },\n    { "c',
      ' }, "on": ["done"] },\n    { "c',
    ),
  );
  expect(() => edit(SECRETS, [{ path: ['notify'], value: shown.notify.toReversed() }])).toThrow('no secret here');
  expect(() => edit(SECRETS, [{ path: ['notify', 0], value: null }], { version: null })).toThrow('"version"');
});

test.for([
  '{ "agents": { "claude": { "env": { "KEY": s3cret } } } }',
  '{ "agents": { "claude": { "env": { "KEY" "s3cret" } } } }',
  '{ "agents": { "claude": { "env": { "KEY=s3cret": 1 } } } }',
  '{ "notify": [{ "https://example.com/s3cret": true }] }',
  '{ "notify": [{ "webhook": "ftp://s3cret", "headers": { "Authorization: s3cret": "" } }] }',
])('a wrong file is not rewritten, and the error does not quote it: %s', (text) => {
  expect(() => edit(text, [{ path: ['keepAwake'], value: false }])).toThrow(/^(?!.*s3cret)config:1: /s);
});

test('a change is refused if its key or its version is out of date', () => {
  const text = '{ "maxLiveAgents": 3 }';
  expect(() => edit(text, [{ path: ['maxLiveAgents'], value: 4, was: null }])).toThrow('has changed meanwhile');
  expect(() => edit(text, [{ path: ['port'], value: 4 }], { version: 'old' })).toThrow('has changed meanwhile');
  expect(edit(text, [{ path: ['maxLiveAgents'], value: 4, was: 3 }])).toBe('{ "maxLiveAgents": 4 }');
});

test.for([
  [['port'], 1],
  [['remoteAccess', 'hosts'], ['evil.test']],
  [['notify'], null],
  [['notify', -1], { command: ['x'] }],
  [['worktreeFolder'], '/x'],
  [['delegation'], true],
  [['pullRequestBots'], ['x']],
  [['agents'], {}],
  [['agents', 'claude'], { model: 'opus' }],
  [['agents', 'claude', 'mode'], 'bypassPermissions'],
  [['agents', 'claude', 'env', 'KEY'], 's3cret'],
  [['agents', 'codex'], { model: 'x', command: 'x' }],
  [['aKeyOfTomorrow'], 1],
])('a paired device cannot set %j to %j', ([path, value]) => {
  expect(() => edit(SECRETS, [{ path, value }], { paired: true })).toThrow('A paired device cannot');
});
