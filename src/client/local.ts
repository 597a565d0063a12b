// Finds the daemon of a data folder on this machine, and starts one when asked to.
import { closeSync, mkdirSync, openSync } from 'node:fs';
import { homedir } from 'node:os';
import { AfterturnError } from '../protocol/errors.ts';
import type { StartReport } from '../protocol/start.ts';
import { builtFile } from '../system/build.ts';
import { settlesWithin, systemClock } from '../system/clock.ts';
import { NO_OWNER, OWNER_VARIABLE } from '../system/owner.ts';
import { type DataPaths, dataPaths } from '../system/paths.ts';
import { type Address, addressOf } from './announcement.ts';
import { Client } from './client.ts';
import { nodeTransport } from './node-transport.ts';

/** A starting daemon can wait 30 seconds for a hung runner, so this timeout must be longer. */
const START_TIMEOUT_MS = 45_000;
const ANSWER_TIMEOUT_MS = 10_000;
const POLL_MS = 25;

/** Returns a client of the running daemon, if there is one. Rejects if the daemon accepts a call but never answers. */
export async function findDaemon(paths = dataPaths()): Promise<Client | undefined> {
  const announced = addressOf(paths);
  if (!announced) return undefined;
  const client = followingClient(paths, announced);
  const status = client.call('status');
  if (!(await settlesWithin(systemClock, ANSWER_TIMEOUT_MS, status))) {
    const trouble = `The daemon (pid ${announced.pid}) at ${announced.url} does not answer.`;
    throw new AfterturnError('daemon_unavailable', `${trouble} If it is suspended, resume it; else end that process.`);
  }
  return status.then(
    () => client,
    () => undefined,
  );
}

/** Returns a client that follows the daemon across restarts, and sends nothing while no daemon is running. */
function followingClient(paths: DataPaths, first: Address): Client {
  let last = first;
  let isRunning = true;
  // `Client` reads `url`, then `token`, then calls the transport, all synchronously, so the three always agree.
  return new Client({
    url() {
      const address = addressOf(paths);
      isRunning = address !== undefined;
      last = address ?? last;
      return last.url;
    },
    get token() {
      return last.token;
    },
    transport: {
      async request(url, parts) {
        if (!isRunning) throw Object.assign(new Error('it has ended'), { code: 'ECONNREFUSED' });
        return nodeTransport.request(url, parts);
      },
      connect(url, protocols, on) {
        if (isRunning) return nodeTransport.connect(url, protocols, on);
        setImmediate(() => on.closed());
        return { send() {}, close() {} };
      },
    },
  });
}

/** Returns a client of the running daemon. If no daemon is running, it first starts one in the background. */
export async function connect(paths = dataPaths()): Promise<Client> {
  for (const deadline = Date.now() + START_TIMEOUT_MS; Date.now() < deadline; ) {
    const client = await findDaemon(paths);
    if (client) return client;
    const report = await startDaemon(paths, deadline);
    if (report.outcome === 'failed') throw new AfterturnError(report.error.code, report.error.message);
    // Another daemon holds the lock. It is still starting or still shutting down, so wait and look again.
    if (report.outcome === 'taken') await new Promise((resolve) => setTimeout(resolve, POLL_MS));
  }
  throw new AfterturnError(
    'daemon_unavailable',
    `A daemon holds ${paths.folder} but does not answer. See ${paths.log}.`,
  );
}

async function startDaemon(paths: DataPaths, deadline: number): Promise<StartReport> {
  const { spawn } = await import('node:child_process');
  mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
  const log = openSync(paths.log, 'a', 0o600);
  const daemon = spawn(process.execPath, [builtFile('afterturn.js'), 'serve'], {
    cwd: homedir(),
    // If an agent's command or a thread's terminal starts the daemon, the daemon must not be killed along with it.
    env: { ...process.env, AFTERTURN_HOME: paths.folder, [OWNER_VARIABLE]: NO_OWNER },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', log, 'ipc'],
  });
  closeSync(log);
  let timer: NodeJS.Timeout | undefined;
  try {
    return await new Promise<StartReport>((resolve, reject) => {
      const fail = () =>
        reject(new AfterturnError('daemon_unavailable', `The daemon did not start. See ${paths.log}.`));
      timer = setTimeout(fail, deadline - Date.now());
      daemon.once('message', (report) => resolve(report as StartReport));
      daemon.once('disconnect', fail).once('error', reject);
    });
  } finally {
    clearTimeout(timer);
    if (daemon.connected) daemon.disconnect();
    daemon.unref();
  }
}
