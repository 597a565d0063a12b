// Remakes the recordings from the real agents: npm run build && npx tsx test/recordings/record.ts [name ...]
import fs from 'node:fs';
import path from 'node:path';
import { locateClaude } from '../../src/agents/claude/program.ts';
import { isUsed } from '../../src/agents/opencode/frames.ts';
import { openHost } from '../support/host.ts';
import { act, playerFor, playsOf, SCENES } from './scenes.ts';

/** Catalogs and prompts are long, and a few entries of each show their shape. */
const LONG_LISTS = /^(commands|availableCommands|slash_commands|tools|skills|agents|permission|data)$/;
const MAX_ENTRIES = 2;
const MAX_CHARS = 700;
const root = path.resolve(import.meta.dirname, '../..');
const installed = ['', 'test/agents'].map((at) => path.dirname(fs.realpathSync(path.join(root, at, 'node_modules'))));

function compact(lines, home: string): string {
  const scrub = (key, value) => {
    if (Array.isArray(value) && LONG_LISTS.test(key)) return value.slice(0, MAX_ENTRIES);
    if (typeof value !== 'string') return value;
    const placeless = [root, ...installed].reduce((text, folder) => text.replaceAll(folder, '/checkout'), value);
    return placeless
      .replace(/^\/tmp\/cc-socks.*/, '')
      .replace(/\/tmp\/claude-\d+/g, '/tmp/claude')
      .replaceAll(home, '/home')
      .replaceAll(home.replace(/\W/g, '-'), '-home')
      .slice(0, MAX_CHARS);
  };
  return lines
    .filter(({ out }) => !out?.payload || isUsed(out.payload))
    .map((line) => `${JSON.stringify(line, scrub)}\n`)
    .join('');
}

async function record(name: string) {
  const { program, setUp, steps } = SCENES[name];
  const plays = {};
  const host = await openHost(plays, { setUp, start: false });
  try {
    const RECORDING = path.join(host.home, 'recording.jsonl');
    const REAL_AGENT = program ?? (await locateClaude({ adapter: 'claude', args: [], env: {} })).path;
    const agents = { taped: playerFor(name, { RECORDING, REAL_AGENT }) };
    fs.writeFileSync(host.paths.config, JSON.stringify({ agents }));
    Object.assign(plays, playsOf(steps(host.cwd)));
    await host.start();
    const thread = await host.thread({ agent: 'taped' });
    await act(host, thread);
    const lines = fs.readFileSync(RECORDING, 'utf8').trim().split('\n').map(JSON.parse);
    fs.writeFileSync(path.join(import.meta.dirname, `${name}.jsonl`), compact(lines, host.home));
    for (const { status, items } of thread.view.turns)
      console.log(name, status, items.map((item) => `${item.kind}:${item.status}`).join(' '));
  } finally {
    await host.close();
  }
}

const asked = process.argv.slice(2);
for (const name of asked.length ? asked : Object.keys(SCENES)) await record(name);
