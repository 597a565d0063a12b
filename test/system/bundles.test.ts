import fs from 'node:fs';
import path from 'node:path';
import { inflateRawSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { CONNECTORS } from '../../src/agents/connectors.ts';
import { IMPORTERS } from '../../src/agents/importers.ts';
import { ADAPTERS } from '../../src/agents/registry.ts';
import { BIN } from '../support/host.ts';

const bytesOf = (name: string) => fs.readFileSync(path.join(path.dirname(BIN), name));

/** The daemon's code includes its packed chunks. */
function built(name: string): string {
  const code = bytesOf(name).toString();
  const chunks = [...code.matchAll(/\.js":\[(\d+),(\d+)\]/g)].map(([, from, to]) =>
    inflateRawSync(bytesOf('daemon.pack').subarray(Number(from), Number(to))),
  );
  return code + chunks.join('');
}

test('the daemon parses its validator only on demand', () => {
  expect(bytesOf('daemon.js').includes('ZodError')).toBe(false);
  expect(built('daemon.js')).toContain('ZodError');
});

test('the daemon and the runner start without the Agent SDK', () => {
  const sdkLoads = (name: string) => built(name).match(/\w+(?=\("@anthropic-ai\/claude-agent-sdk"\))/g);
  expect(sdkLoads('daemon.js')).toBeNull();
  expect(sdkLoads('runner.js')).toEqual(['import']);
});

test('the runner carries no schemas', () => {
  const packages = fs
    .readFileSync(path.join(path.dirname(BIN), 'licenses/runner.txt'), 'utf8')
    .match(/(?<=^Name: ).*/gm);
  expect(packages).toContain('cross-spawn');
  expect(packages.filter((name) => /zod|agentclientprotocol/.test(name))).toEqual([]);
});

test('the three registries agree about the agents', () => {
  expect([...CONNECTORS.keys()]).toEqual([...ADAPTERS.keys()]);
  expect([...IMPORTERS.keys()]).toEqual([...ADAPTERS].filter(([, { canImport }]) => canImport).map(([name]) => name));
});

test('connections are only in the runner, and importers only in the import process', () => {
  const bundles = fs.readdirSync(path.dirname(BIN)).filter((name) => name.endsWith('.js'));
  const holding = (name: string) => bundles.filter((bundle) => built(bundle).includes(name));
  for (const name of ['ClaudeConnection', 'CodexConnection', 'OpenCodeConnection'])
    expect(holding(name)).toEqual(['runner.js']);
  expect(holding('openImporter')).toEqual(['importer.js']);
});
