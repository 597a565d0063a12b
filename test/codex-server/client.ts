// A client of the app-server protocol, on the wrapper that `afterturn codex setup` writes.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import path from 'node:path';
import { Duplex } from 'node:stream';
import { WebSocket } from 'ws';
import { readLines } from '../../src/system/lines.ts';
import type { Host } from '../support/host.ts';

export const PINNED_CODEX = path.resolve(import.meta.dirname, '../agents/node_modules/.bin/codex');
/** How Desktop runs its `codex`. */
const DESKTOP_ARGS = ['-c', 'features.code_mode_host=true', 'app-server', '--analytics-default-enabled'];

export const typed = (text: string) => [{ type: 'text', text, text_elements: [] }];

export async function writeWrapper(host: Host, ...flags: string[]): Promise<string> {
  return JSON.parse((await host.cli(['codex', 'setup', '--json', ...flags])).stdout).standIn;
}

export function runWrapper(host: Host, file: string, args: string[]) {
  const env = { ...host.env, AFTERTURN_HOME: undefined, TMPDIR: host.home, CODEX_CLI_PATH: file };
  return spawn(file, args, { env, cwd: host.home, stdio: ['pipe', 'pipe', 'ignore'] });
}

export type CodexClient = Awaited<ReturnType<typeof greet>>;

export async function overStdio(host: Host, file: string) {
  const child = runWrapper(host, file, DESKTOP_ARGS);
  const client = await greet(
    (text) => child.stdin.write(`${text}\n`),
    (take) => readLines(child.stdout, Infinity, take),
  );
  return Object.assign(client, { child });
}

/** As Desktop does over SSH: its own WebSocket through the bytes of `app-server proxy`. */
export async function overProxy(host: Host, file: string) {
  const child = runWrapper(host, file, ['app-server', 'proxy']);
  const createConnection = () => Duplex.from({ readable: child.stdout, writable: child.stdin });
  const socket = new WebSocket('ws://localhost/rpc', { createConnection });
  await once(socket, 'open');
  socket.on('error', () => {});
  const client = await greet(
    (text) => socket.send(text),
    (take) => socket.on('message', (data) => take(String(data))),
  );
  return Object.assign(client, { child });
}

export async function everyPage(codex: CodexClient, method: string, params: { cursor?: unknown }) {
  const all = [];
  let { cursor } = params;
  do {
    const page = await codex.call(method, { ...params, cursor });
    all.push(...page.data);
    cursor = page.nextCursor;
  } while (cursor);
  return all;
}

async function greet(write: (text: string) => void, read: (take: (text: string) => void) => void) {
  const frames = [];
  const arrivals = new EventEmitter().setMaxListeners(0);
  const methods = new Map<number, string>();
  read((text) => {
    frames.push(JSON.parse(text));
    arrivals.emit('frame', frames.at(-1));
  });

  async function frameWhere(test) {
    for (let at = 0; ; at++) {
      if (at === frames.length) await once(arrivals, 'frame');
      if (test(frames[at])) return frames[at];
    }
  }

  async function call(method: string, params = {}) {
    const id = methods.size + 1;
    methods.set(id, method);
    write(JSON.stringify({ id, method, params }));
    const { result, error } = await frameWhere((frame) => frame.id === id && !frame.method);
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  /** The first frame of this method, past or to come, that has `text` somewhere in it. */
  const heard = (method: string, text = '') =>
    frameWhere((frame) => frame.method === method && JSON.stringify(frame).includes(text));

  const greeting = await call('initialize', {
    clientInfo: { name: 'codex_desktop', title: 'Codex Desktop', version: '26.1027.0' },
    capabilities: { experimentalApi: true },
  });
  write(JSON.stringify({ method: 'initialized' }));
  return {
    greeting,
    frames,
    arrivals,
    methods,
    write,
    call,
    heard,
    frameWhere,
    answer: (request, result) => write(JSON.stringify({ id: request.id, result })),
    received: (method: string) => frames.filter((frame) => frame.method === method).map(({ params }) => params),
    /** Sends a message and resolves with its turn when that has ended. */
    async turn(threadId: string, text: string, more = {}) {
      const { turn } = await call('turn/start', { threadId, input: typed(text), ...more });
      return (await heard('turn/completed', turn.id)).params.turn;
    },
  };
}
