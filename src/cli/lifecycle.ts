// Starts and ends the daemon, through the service manager where a service is installed.
import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import { connect, findDaemon } from '../client/local.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { dataPaths } from '../system/paths.ts';
import { listProcesses } from '../system/process-table.ts';
import { installedService } from './service/manager.ts';
import { clean } from './text/clean.ts';
import { note } from './text/output.ts';

const POLL_MS = 25;
const SERVICE_START_MS = 10_000;
/** This wait is long because the daemon first gives its agents time to exit. */
const END_MS = 60_000;

export async function startDaemon(): Promise<Client> {
  const service = installedService(dataPaths());
  if (!service) return connect();
  // The config is checked first, because a mistake in it would otherwise show only as a service that never starts.
  await (await import('../config/live.ts')).LiveConfig.open(dataPaths());
  try {
    await service.start();
    return await serviceDaemon();
  } catch (error) {
    // Starting the daemon directly either works or reports why it cannot start.
    const client = await connect();
    note(`The daemon runs outside ${service.manager}. ${clean(messageOf(error))}`);
    return client;
  }
}

/** Waits for the daemon that the service manager was told to start. */
export async function serviceDaemon(): Promise<Client> {
  const client = await poll(findDaemon, SERVICE_START_MS);
  if (client) return client;
  throw new AfterturnError('daemon_unavailable', 'The service did not start the daemon. See `afterturn daemon logs`.');
}

/** Shuts the daemon down, waits until its process is gone, and returns its last status. */
export async function endDaemon(client: Client, keepAgents: boolean) {
  const status = await client.call('status');
  await client.call('shutDown', { keepAgents });
  if (await poll(async () => !(await isAlive(status.pid)), END_MS)) return status;
  throw new AfterturnError(
    'daemon_unavailable',
    `The daemon (pid ${status.pid}) has not ended. See \`afterturn daemon logs\`.`,
  );
}

/** Finds this data folder's runners in the process table, without asking the daemon. */
export async function findRunners(): Promise<{ pid: number; owner: string }[]> {
  const processes = await listProcesses(`AFTERTURN_HOME=${dataPaths().folder}`);
  // A runner leads its own process group. Its agents' `owner` is the runner's followed by a slash and more.
  return processes.flatMap(({ pid, group, owner }) =>
    owner && !owner.includes('/') && pid === group ? { pid, owner } : [],
  );
}

async function isAlive(pid: number): Promise<boolean> {
  try {
    process.kill(pid, 0);
  } catch {
    return false;
  }
  // A zombie process still accepts signals, so the process table is checked too.
  return process.platform === 'win32' || (await listProcesses()).some((entry) => entry.pid === pid);
}

async function poll<Found>(probe: () => Promise<Found>, ms: number): Promise<Found | undefined> {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(POLL_MS)) {
    const found = await probe();
    if (found) return found;
  }
  return undefined;
}
