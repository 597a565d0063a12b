// `npm run test:unit`: the tests that need no agent, browser or build. What a test imports decides, so no list can go stale.
import fs from 'node:fs';
import path from 'node:path';
import { defineConfig } from 'vitest/config';
import whole from '../../vitest.config.ts';

const root = path.resolve(import.meta.dirname, '../..');
const tests = path.join(root, 'test');
/** The built product, the pinned agents, the Claude that the SDK ships, the browser, and a build for each planted bug. */
const HEAVY =
  /\/dist\/|agents\/node_modules|^import (?!type ).*'(@anthropic-ai\/claude-agent-sdk|playwright-core|\.\/bugs\.ts)'/m;
/** What this system lacks: macOS has no /proc, and Windows also no Unix programs and no links for every user. */
const MISSING = { darwin: /['`]\/proc\b/, win32: /['`]\/proc\b|\/bin\/|node:child_process|symlinkSync/ }[
  process.platform
];
const IMPORTS = /^import (?!type )[^;]*?'(\.[^']+)'/gm;

function isUnit(file: string, seen = new Set<string>()): boolean {
  if (seen.has(file) || file.startsWith(path.join(root, 'src'))) return true;
  seen.add(file);
  const source = fs.readFileSync(file, 'utf8');
  const imported = [...source.matchAll(IMPORTS)].map(([, name]) => path.resolve(file, '..', name));
  return !HEAVY.test(source) && !MISSING?.test(source) && imported.every((other) => isUnit(other, seen));
}

const folders = fs.readdirSync(tests).filter((name) => !['agents', 'presets'].includes(name) && !path.extname(name));
const files = folders.flatMap((folder) =>
  fs.readdirSync(path.join(tests, folder), { recursive: true }).map((name) => `test/${folder}/${name}`),
);
const include = files.filter((name) => name.endsWith('.test.ts') && isUnit(path.join(root, name)));

export default defineConfig({ ...whole, root, test: { ...whole.test, include, globalSetup: [] } });
