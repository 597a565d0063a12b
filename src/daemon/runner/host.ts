import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  readFileSync,
  rmdirSync,
  rmSync,
} from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import path from 'node:path';
import type { LiveConfig } from '../../config/live.ts';
import { type DaemonFrame, LINK_VERSION, type RunnerFrame, type SavedOutbox, type Wire } from '../../protocol/link.ts';
import type { RunnerAddress } from '../../store/store.ts';
import { builtFile } from '../../system/build.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Log } from '../../system/log.ts';
import { nodePath } from '../../system/node-path.ts';
import { OWNER_VARIABLE } from '../../system/owner.ts';
import type { DataPaths } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { noteSurvivors } from '../../system/survivors.ts';
import { killOnWindows } from '../../system/taskkill.ts';
import { socketWire } from '../../system/wire.ts';
import { mergingDeltas } from './gathering.ts';
import type { RunnerHost } from './link.ts';

/** `sun_path` has 104 bytes on macOS and 108 on Linux. */
const MAX_SOCKET_PATH_BYTES = 100;
const START_TIMEOUT_MS = 30_000;
/** The time that a runner gets to stop its agents cleanly and save its outbox. */
const RUNNER_GRACE_MS = 8000;
/** Settings that reduce the runner's memory. Agents do not inherit them, because each gets its own environment. */
const LOW_MEMORY = {
  // The runner's garbage is short-lived frames, so a small young generation works as well and needs far less memory.
  args: ['--max-semi-space-size=1'],
  // Otherwise glibc never returns the blocks that V8 used to parse the Agent SDK and to compile hot code.
  env: { MALLOC_MMAP_THRESHOLD_: '32768' },
};

export function runnerHost(paths: DataPaths, config: LiveConfig, log: Log): RunnerHost {
  const daemonWaitMs = () => config.current.daemonWaitMinutes * 60_000;
  let connected: Wire<DaemonFrame> | undefined;
  const sendConfig = () =>
    connected?.send({ type: 'keepAwake', isEnabled: config.current.keepAwake, daemonWaitMs: daemonWaitMs() });
  config.onChange(sendConfig);
  return {
    start() {
      const instance = randomBytes(6).toString('hex');
      const socket = socketPath(paths, instance);
      const logFile = openSync(paths.log, 'a', 0o600);
      const args = [...LOW_MEMORY.args, builtFile('runner.js'), instance, socket, String(daemonWaitMs())];
      const runner = spawn(nodePath(), args, {
        cwd: paths.folder,
        env: { ...process.env, ...LOW_MEMORY.env, AFTERTURN_HOME: paths.folder, [OWNER_VARIABLE]: instance },
        detached: true,
        windowsHide: true,
        stdio: ['ignore', 'pipe', logFile],
      });
      closeSync(logFile);
      runner.unref();
      const timer = setTimeout(() => runner.kill('SIGKILL'), START_TIMEOUT_MS);
      return new Promise<number>((resolve, reject) => {
        runner.stdout?.once('data', () => resolve(runner.pid as number));
        runner
          .once('error', reject)
          .once('exit', (code, signal) => reject(new Error(`it ended with ${signal ?? `code ${code}`}`)));
      })
        .then((pid) => ({ instance, pid, socket }))
        .finally(() => {
          clearTimeout(timer);
          runner.stdout?.destroy();
        });
    },

    connect({ socket }, on) {
      connected = socketWire<DaemonFrame, RunnerFrame>(connect(socket), mergingDeltas(on), log);
      sendConfig();
      return connected;
    },

    async end(runner) {
      const { instance, pid } = runner;
      if (process.platform === 'win32') noteSurvivors(await endOverPipe(runner, log), { paths, log });
      const tree = new ProcessTree(instance);
      await tree.endOne(pid, RUNNER_GRACE_MS);
      noteSurvivors(await tree.end(), { paths, log });
      if (!existsSync(paths.savedOutbox)) return [];
      const saved: SavedOutbox = JSON.parse(readFileSync(paths.savedOutbox, 'utf8'));
      return saved.instance === instance && saved.link === LINK_VERSION ? saved.events : [];
    },

    forget({ socket }) {
      rmSync(paths.savedOutbox, { force: true });
      removeSocket(socket);
    },
  };
}

/** Windows has no SIGTERM and hides process environments. A pipe that stays open proves that the pid is still the runner. */
export async function endOverPipe({ pid, socket }: RunnerAddress, log: Log, graceMs = RUNNER_GRACE_MS) {
  const pipe = connect(socket);
  const closed = new Promise<void>((resolve) => {
    socketWire<DaemonFrame, RunnerFrame>(pipe, { frame() {}, closed: resolve }, log).send({ type: 'terminate' });
  });
  const isOpen = !(await settlesWithin(systemClock, graceMs, closed)) && !pipe.connecting;
  const survivors = isOpen ? await killOnWindows(pid) : [];
  pipe.destroy();
  return survivors;
}

/** Each socket is in a private folder of its own, so that two runners never compete for a name. */
function socketPath(paths: DataPaths, instance: string): string {
  if (process.platform === 'win32') return `\\\\.\\pipe\\afterturn-${instance}`;
  const fits = Buffer.byteLength(path.join(paths.sockets, 'XXXXXX', 'runner')) <= MAX_SOCKET_PATH_BYTES;
  if (fits) mkdirSync(paths.sockets, { recursive: true, mode: 0o700 });
  return path.join(mkdtempSync(fits ? paths.sockets + path.sep : path.join(tmpdir(), 'afterturn-')), 'runner');
}

/** This never deletes recursively, because the path comes from the store. */
function removeSocket(socket: string): void {
  try {
    const folder = path.dirname(socket);
    // The terminals' sockets are in the same folder, and stay there when the runner is killed.
    const isOurs = (name: string) => name === path.basename(socket) || /^t\d+$/.test(name);
    for (const name of readdirSync(folder).filter(isOurs)) rmSync(path.join(folder, name));
    rmdirSync(folder);
  } catch {
    // A named pipe has no folder, and a reboot may have cleared it.
  }
}
