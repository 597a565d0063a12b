// Remakes recordings/ from the real CLI: npx tsx test/claude/record.ts [name ...]
// A recording is what the translator was given, one signal to a line.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { ClaudeConnection } from '../../src/agents/claude/connection.ts';
import { Translator } from '../../src/agents/claude/translate/translator.ts';
import { scriptedEnvironment } from '../../src/scripted/environment.ts';
import { startScriptedModel } from '../../src/scripted/model.ts';
import { SCENES } from './scenes.ts';

/** Long, and read by nothing in the translator. */
const LEFT_OUT = new Set(
  `tools slash_commands terminal_slash_commands skills agents plugins capabilities memory_paths messaging_socket_path
   tool_result_meta subagent_stats cache_creation server_tool_use iterations timestamp written_at user_message_uuid
   wire_tool_inputs harnessSectionHash`.split(/\s+/),
);
const MAX_CHARS = 300;

function compact(signals: unknown[], home: string): string {
  const uuids = new Map();
  const shorten = (uuid) => uuids.get(uuid) ?? uuids.set(uuid, `u${uuids.size + 1}`).get(uuid);
  const scrub = (key, value) => {
    if (LEFT_OUT.has(key) || (value === null && key !== 'before') || /(?<!retry_delay)_ms$/.test(key)) return undefined;
    if (typeof value !== 'string') return value;
    return value
      .replaceAll(home, '/home')
      .replaceAll(home.replace(/\W/g, '-'), '-home')
      .replace(/claude-\d+\//g, 'claude/')
      .replace(/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/g, shorten)
      .slice(0, MAX_CHARS);
  };
  return signals.map((signal) => `${JSON.stringify(signal, scrub)}\n`).join('');
}

async function record(name: string) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-')));
  const cwd = path.join(home, 'project');
  fs.mkdirSync(path.join(cwd, '.git'), { recursive: true });
  const plays = {};
  const model = await startScriptedModel(plays);
  const signals = [];
  const events = [];
  const news = new EventEmitter();
  const { accept } = Translator.prototype;
  Translator.prototype.accept = function (signal) {
    signals.push(structuredClone(signal));
    accept.call(this, signal);
    news.emit('signal');
  };
  const agent = await ClaudeConnection.open({
    launch: {
      adapter: 'claude',
      args: ['--allowedTools=Bash(sh *)'],
      env: scriptedEnvironment({ home, modelUrl: model.url }),
    },
    cwd,
    settings: {},
    stateFolder: home,
    emit: (event) => events.push(event),
    log: console.error,
    spawn: (command, args, options) => spawn(command, args, { cwd, ...options }),
  });
  async function until(find) {
    while (!find()) await once(news, 'signal', { signal: AbortSignal.timeout(30_000) });
    return find();
  }
  try {
    await SCENES[name]({
      agent,
      cwd,
      plays,
      send: (text, steer = false) => agent.send({ id: text, text, attachments: [], steer }),
      seen: (type, times = 1) => until(() => events.filter((event) => event.type === type)[times - 1]),
      queued: (times) => until(() => signals.filter(({ state }) => state === 'queued')[times - 1]),
    });
    fs.writeFileSync(path.join(import.meta.dirname, 'recordings', `${name}.jsonl`), compact(signals, home));
  } finally {
    await agent.close();
    await model.close();
    Translator.prototype.accept = accept;
    fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
  }
}

const asked = process.argv.slice(2);
for (const name of asked.length ? asked : Object.keys(SCENES)) await record(name);
