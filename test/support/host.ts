// The built product in a throwaway home, with an environment made from nothing and a scripted model on loopback.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { Client } from '../../src/client/client.ts';
import { nodeTransport } from '../../src/client/node-transport.ts';
import { scriptedEnvironment } from '../../src/scripted/environment.ts';
import { type Plays, startScriptedModel } from '../../src/scripted/model.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { reservePort } from './ports.ts';
import { processesOfHome } from './processes.ts';
import { followTestThread } from './thread.ts';

export const BIN = path.resolve(import.meta.dirname, '../../dist/afterturn.js');

export interface HostOptions {
  /** Written as the config file. */
  config?: object;
  /** Runs before the daemon starts. What it returns is added to the environment. */
  setUp?(place: { home: string; cwd: string; modelUrl: string }): Record<string, string | undefined> | undefined;
  /** Leave starting the daemon to the test, or to the command line. */
  start?: false;
}

export type Host = Awaited<ReturnType<typeof openHost>>;

/** For a test: everything is ended and removed when the test finishes. */
export async function startHost(plays: Plays = {}, options: HostOptions = {}): Promise<Host> {
  const { onTestFinished } = await import('vitest');
  const host = await openHost(plays, { ...options, start: false });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(`--- log\n${host.log()}--- threads\n${host.lastSeen()}`);
    await host.close();
  });
  if (options.start !== false) await host.start();
  return host;
}

/** For a script, which must call `close`. */
export async function openHost(plays: Plays = {}, options: HostOptions = {}) {
  const model = await startScriptedModel(plays);
  const reserved = await reservePort();
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-')));
  const cwd = path.join(home, 'project');
  const paths = dataPaths(path.join(home, 'data'));
  // Agents look for a project's settings up to its repository's root.
  fs.mkdirSync(path.join(cwd, '.git'), { recursive: true });
  fs.mkdirSync(paths.folder);
  fs.writeFileSync(path.join(cwd, 'README.md'), '# Sample\n');
  if (options.config) fs.writeFileSync(paths.config, JSON.stringify(options.config));
  const env = {
    ...scriptedEnvironment({ home, modelUrl: model.url }),
    ...(process.env.TZ && { TZ: process.env.TZ }),
    AFTERTURN_HOME: paths.folder,
    // No test may take a sleep lock from this machine's logind.
    DBUS_SYSTEM_BUS_ADDRESS: `unix:path=${home}/no-bus`,
    ...options.setUp?.({ home, cwd, modelUrl: model.url }),
  };
  const announced = () => JSON.parse(fs.readFileSync(paths.announcement, 'utf8'));
  const threads = [];

  const host = {
    model,
    home,
    cwd,
    paths,
    env,
    url: '',
    token: '',
    client: undefined as Client,
    daemon: undefined as ReturnType<typeof spawn>,

    /** Starts `afterturn serve`; after the first time, on the same port unless one is given. */
    async start(bin = BIN, port = host.url ? new URL(host.url).port : String(reserved.port)) {
      host.daemon = spawn(process.execPath, [bin, 'serve', '--port', port], {
        cwd,
        env,
        stdio: ['ignore', 'ignore', 'pipe'],
      });
      const [said] = await once(host.daemon.stderr, 'data');
      if (!String(said).includes('Afterturn serves')) throw new Error(`The daemon did not start: ${said}`);
      host.daemon.stderr.pipe(process.stderr, { end: false });
      host.attach();
    },

    /** Points `client` at whichever daemon runs now, such as one that the command line started. */
    attach() {
      host.url = announced().url;
      host.token = fs.readFileSync(paths.token, 'utf8').trim();
      host.client = new Client({ url: () => host.url, token: host.token, transport: nodeTransport });
    },

    async kill(signal: NodeJS.Signals = 'SIGKILL') {
      const exited = once(host.daemon, 'exit');
      host.daemon.kill(signal);
      await exited;
    },

    async thread(input = {}) {
      const { id } = await host.client.call('createThread', { cwd, ...input });
      return host.follow(id);
    },

    async follow(id: string) {
      const thread = await followTestThread(host.client, id);
      threads.push(thread);
      return thread;
    },

    /** Runs the command line to its end, off a terminal. */
    async cli(args: string[], { input = '', env: more = {} } = {}) {
      const child = spawn(process.execPath, [BIN, ...args], { cwd, env: { ...env, ...more } });
      child.stdin.on('error', () => {}).end(input);
      const [stdout, stderr, [code]] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'exit')]);
      return { code, stdout, stderr };
    },

    /** The living processes that this host started, known by the home that they inherited. */
    processes: () => processesOfHome(home),
    /** Kills each of them whose command line matches. One can end with another before its turn comes. */
    killAll(pattern: RegExp) {
      const matching = host.processes().filter(({ command }) => pattern.test(command));
      if (!matching.length) throw new Error(`No process matches ${pattern}.`);
      for (const { pid } of matching) killQuietly(pid);
    },
    log: () => (fs.existsSync(paths.log) ? fs.readFileSync(paths.log, 'utf8') : ''),
    lastSeen: () => threads.map((thread) => JSON.stringify(thread.view).slice(0, 4000)).join('\n'),

    async close() {
      for (const thread of threads) thread.follower.close();
      for (let alive = host.processes(); alive.length; alive = host.processes()) {
        for (const { pid } of alive) killQuietly(pid);
        await new Promise(setImmediate);
      }
      await model.close();
      reserved.release();
      fs.rmSync(home, { recursive: true, force: true, maxRetries: 5 });
    },
  };
  if (options.start !== false) await host.start();
  return host;
}

function killQuietly(pid: number) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // It ended by itself.
  }
}
