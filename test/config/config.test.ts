import fs from 'node:fs';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/load.ts';
import { parseConfig } from '../../src/config/parse.ts';
import { CONFIG_TEMPLATE, writeConfigTemplate } from '../../src/config/template.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { scratchFolder } from '../support/scratch.ts';

const parse = (text: string | Buffer) => parseConfig('config.jsonc', Buffer.from(text));

test.for([
  ['plain', '{"port": 5000}'],
  ['comments and a trailing comma', '// mine\n{\n  "port": 5000, /* here */\n}\n'],
  ['a byte order mark and CRLF', '\ufeff{\r\n\t"port": 5000\r\n}\r\n'],
])('a file saved with %s reads like a clean one', ([, text]) => {
  expect(parse(text)).toEqual({ port: 5000 });
});

test.for([
  ['{\n  "prot": 1\n}', /^config.jsonc:2: prot: unknown key/],
  ['{\r\n\r\n  "port": "80"\r\n}', /^config.jsonc:3: port: give a number, without quotes/],
  ['{ "port": null }', /port: is null. Leave the key out/],
  ['{ "agents": { "claude": { "args": ["a\\u0000"] } } }', /args.0: holds a NUL/],
  ['{ "agents": { "claude": { "label": "a\\nb" } } }', /label: holds a line break/],
  ['{\n  "port": 1\n  "maxLiveAgents": 2\n}', /^config.jsonc:3: comma expected/],
  ['{\n  “port”: 1\n}', /^config.jsonc:2: invalid symbol at column 3/],
  ['{\n  "port": 1,\n  "port": 2\n}', /^config.jsonc:3: port: given twice/],
  ['{\n  "defaultAgent": "clod"\n}', /^config.jsonc:2: defaultAgent: "clod" is not one of: claude/],
  ['{ "agents": {\n "work": {} } }', /^config.jsonc:2: agents.work: .*"adapter"/],
  ['{ "agents": {\n "My Agent": {} } }', /^config.jsonc:2: agents.My Agent: use lower-case/],
  [
    '{ "agents": { "claude": {\n\n "mode": "yolo" } } }',
    /^config.jsonc:3: agents.claude.mode: "yolo" is not one of: .*plan/,
  ],
  ['{\n "port": -1,\n "x": 1 }', /^config.jsonc:2: port.*\nconfig.jsonc:3: x/],
  [Buffer.from('\ufeff{"port": 1}', 'utf16le'), /not UTF-8/],
])('a fault is named with its line: %j', ([text, message]) => {
  expect(() => parse(text)).toThrow(message);
});

test('the template changes no default, every example in it is valid, and it never replaces a file', async () => {
  const paths = dataPaths(scratchFolder());
  const defaults = await loadConfig(paths);
  expect(writeConfigTemplate(paths)).toBe(true);
  expect(await loadConfig(paths)).toEqual({ ...defaults, $schema: './config.schema.json' });
  const stated = parse(CONFIG_TEMPLATE.replace(/\/\/ (?=")/g, ''));
  expect({ ...stated, agents: {} }).toMatchObject(defaults);
  expect(Object.keys(JSON.parse(fs.readFileSync(paths.configSchema, 'utf8')).properties).sort()).toEqual(
    Object.keys(stated).sort(),
  );
  fs.writeFileSync(paths.config, '// only a comment');
  expect([writeConfigTemplate(paths), await loadConfig(paths)]).toEqual([false, defaults]);
});
