// The daemon's entry. It takes the data folder's lock, assembles the daemon and opens its ports.

import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { LiveConfig } from '../config/live.ts';
import type { Serving } from '../daemon/core/feature.ts';
import { assembleDaemon } from '../daemon/daemon.ts';
import { AfterturnError } from '../protocol/errors.ts';
import type { Announcement, StartReport } from '../protocol/start.ts';
import { tryLock } from '../store/database.ts';
import { VERSION } from '../system/build.ts';
import { fileLog, type Log } from '../system/log.ts';
import { type DataPaths, dataPaths } from '../system/paths.ts';
import { asApiError } from './failure.ts';
import { Listeners } from './listeners.ts';
import { SERVER_OPTIONS, serveApi } from './server.ts';

/** Resolves once the daemon is serving or has failed to start. After that, the daemon decides when the process ends. */
export async function startDaemon(port?: number): Promise<StartReport> {
  const paths = dataPaths();
  const log = fileLog(paths.log, 'daemon');
  try {
    refuseUnfinishedBackup(paths);
    mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
    chmodSync(paths.folder, 0o700);
    const lock = tryLock(paths.lock);
    if (!lock) return { outcome: 'taken' };
    // The listener also keeps the lock from being garbage-collected.
    process.on('exit', () => lock.release());
    await serve(paths, log, port);
    return { outcome: 'ready' };
  } catch (thrown) {
    const error = asApiError(thrown, log).toJSON();
    log(`cannot start: ${error.message}`);
    return { outcome: 'failed', error };
  }
}

function refuseUnfinishedBackup({ folder, unfinishedBackup }: DataPaths): void {
  if (!existsSync(unfinishedBackup)) return;
  const problem = `${folder} is a backup that was not finished, so parts of it are missing.`;
  throw new AfterturnError('bad_store', `${problem} Use another backup, or make a new one.`);
}

async function serve(paths: DataPaths, log: Log, port: number | undefined): Promise<void> {
  rmSync(paths.announcement, { force: true });
  const config = await LiveConfig.open(paths);
  const daemon = assembleDaemon(paths, config, log, {
    url: (): string => listeners.url,
    outerUrl: (): string | undefined => listeners.outer?.url,
    outerTls: (): ReturnType<Serving['outerTls']> => listeners.outer?.certificate,
    publicUrl: (): string => daemon.store.getMeta('tailscale')?.url ?? listeners.outer?.url ?? listeners.url,
    movePorts: (wanted): Promise<void> => listeners.move(wanted),
    portProblems: (): string[] => listeners.problems,
    serverForDevices: (host): Server =>
      serveApi(createServer(SERVER_OPTIONS), daemon, { scheme: 'https', hosts: [host], pairedOnly: true }),
    openApi: async () => (await import('./openapi.ts')).openApiDocument(),
    shutDown,
  });
  const listeners = new Listeners(daemon, () => {
    if (closing) return;
    publishUrl();
    daemon.addressChanged();
  });
  let closing = false;

  async function shutDown(keepAgents: boolean): Promise<void> {
    if (closing) return;
    closing = true;
    log(keepAgents ? 'ending; agents keep working' : 'ending, with all agents');
    rmSync(paths.announcement, { force: true });
    // This lets the answer to the `shutDown` call be sent first.
    await new Promise(setImmediate);
    listeners.close();
    await daemon.close(keepAgents).catch((error: unknown) => log('while ending', error));
    process.exit(0);
  }

  async function giveUp(error: unknown): Promise<never> {
    listeners.close();
    await daemon.close(true);
    throw error;
  }

  function publishUrl(): void {
    const { url } = listeners;
    announce(paths, { pid: process.pid, url, runId: daemon.access.runId });
    log(`version ${VERSION} serves ${url}`);
    try {
      daemon.store.setMeta('port', Number(new URL(url).port));
    } catch (error) {
      log('cannot remember the port', error);
    }
  }

  await daemon.recover();
  await listeners.open(config.current, port).catch(giveUp);

  // A service manager restarts the daemon with SIGTERM, so agents keep working. Ctrl-C stops the agents too.
  process.on('SIGTERM', () => shutDown(true)).on('SIGHUP', () => shutDown(true));
  process.on('SIGINT', () => shutDown(false));
  publishUrl();
  daemon.start();
}

function announce(paths: DataPaths, announcement: Announcement): void {
  writeFileSync(`${paths.announcement}.new`, JSON.stringify(announcement), { mode: 0o600 });
  renameSync(`${paths.announcement}.new`, paths.announcement);
}
