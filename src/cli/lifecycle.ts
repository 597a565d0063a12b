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
/** The daemon first gives its agents time to end. */
const END_MS = 60_000;

export async function startDaemon(): Promise<Client> {
  const service = installedService(dataPaths());
  if (!service) return connect();
  // A typo would otherwise show only as a service that never comes up.
  await (await import('../config/load.ts')).loadConfig(dataPaths());
  try {
    await service.start();
    return await serviceDaemon();
  } catch (error) {
    // Started by hand, it says why it cannot start.
    const client = await connect();
    note(`The daemon runs outside ${service.manager}. ${clean(messageOf(error))}`);
    return client;
  }
}

/** The daemon that the service manager was told to start. */
export async function serviceDaemon(): Promise<Client> {
  const client = await poll(findDaemon, SERVICE_START_MS);
  if (client) return client;
  throw new AfterturnError('daemon_unavailable', 'The service did not start the daemon. See `afterturn daemon logs`.');
}

/** Resolves once its process is gone, with its last status. */
export async function endDaemon(client: Client, keepAgents: boolean) {
  const status = await client.call('status');
  await client.call('shutDown', { keepAgents });
  if (await poll(async () => !(await isAlive(status.pid)), END_MS)) return status;
  throw new AfterturnError(
    'daemon_unavailable',
    `The daemon (pid ${status.pid}) has not ended. See \`afterturn daemon logs\`.`,
  );
}

/** The runners of this data folder, found without the daemon's help. */
export async function findRunners(): Promise<{ pid: number; owner: string }[]> {
  const processes = await listProcesses(`AFTERTURN_HOME=${dataPaths().folder}`);
  // A runner leads its own session, and its agents' marks lie below its own.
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
  // A process that nobody has reaped yet still takes signals.
  return process.platform === 'win32' || (await listProcesses()).some((entry) => entry.pid === pid);
}

async function poll<Found>(probe: () => Promise<Found>, ms: number): Promise<Found | undefined> {
  for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(POLL_MS)) {
    const found = await probe();
    if (found) return found;
  }
  return undefined;
}
