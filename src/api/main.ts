// The daemon's entry, bundled into one file so that an upgrade on disk cannot pull code from under a running daemon.

import { chmodSync, existsSync, mkdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import type { Server } from 'node:http';
import { loadConfig } from '../config/load.ts';
import { setupCalls } from '../daemon/agents/calls.ts';
import type { Calls } from '../daemon/core/calls.ts';
import { cleanUpAfterCrash } from '../daemon/core/cleanups.ts';
import { assembleDaemon } from '../daemon/daemon.ts';
import { agentCalls } from '../daemon/delegation/agent-calls.ts';
import { delegationCalls } from '../daemon/delegation/calls.ts';
import { hostCalls } from '../daemon/host/calls.ts';
import { importCalls } from '../daemon/import/calls.ts';
import { remoteCalls } from '../daemon/machines/calls.ts';
import { steeringCalls } from '../daemon/messages/calls.ts';
import { notificationCalls } from '../daemon/notifications/calls.ts';
import { branchCalls, finishRewinds } from '../daemon/rewind/calls.ts';
import { scheduleCalls } from '../daemon/schedules/calls.ts';
import { searchCalls } from '../daemon/search/calls.ts';
import { terminalCalls } from '../daemon/terminals/calls.ts';
import { threadCalls } from '../daemon/threads/calls.ts';
import { upgradeTrust } from '../daemon/trust/git-trust.ts';
import { usageCalls } from '../daemon/usage/calls.ts';
import { gitCalls } from '../daemon/workspace/calls.ts';
import { AfterturnError } from '../protocol/errors.ts';
import type { Announcement, StartReport } from '../protocol/start.ts';
import { tryLock } from '../store/database.ts';
import { VERSION } from '../system/build.ts';
import { fileLog, type Log } from '../system/log.ts';
import { type DataPaths, dataPaths } from '../system/paths.ts';
import { asRefusal } from './failure.ts';
import { apiServer, listen } from './server.ts';
import type { TailscalePort } from './tailscale-port.ts';

/** Resolves once the daemon serves, or knows that it cannot. From then on the daemon decides when the process ends. */
export async function startDaemon(port?: number): Promise<StartReport> {
  const paths = dataPaths();
  const log = fileLog(paths.log, 'daemon');
  try {
    refuseUnfinishedBackup(paths);
    mkdirSync(paths.folder, { recursive: true, mode: 0o700 });
    chmodSync(paths.folder, 0o700);
    const lock = tryLock(paths.lock);
    if (!lock) return { outcome: 'taken' };
    // The listener also keeps the lock from being collected.
    process.on('exit', () => lock.release());
    await serve(paths, log, port);
    return { outcome: 'ready' };
  } catch (thrown) {
    const error = asRefusal(thrown, log).toJSON();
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
  const config = await loadConfig(paths);
  const daemon = assembleDaemon(paths, config, log);
  let closing = false;
  let outer: { server: Server; url: string } | undefined;

  async function shutDown(keepAgents: boolean): Promise<void> {
    if (closing) return;
    closing = true;
    log(keepAgents ? 'ending; agents keep working' : 'ending, with all agents');
    rmSync(paths.announcement, { force: true });
    // The answer to the call that asked for this goes out first.
    await new Promise(setImmediate);
    for (const each of [server, outer?.server]) each?.close().closeAllConnections();
    (await tailscalePort)?.close();
    await daemon.close(keepAgents).catch((error: unknown) => log('while ending', error));
    process.exit(0);
  }

  let tailscalePort: Promise<TailscalePort> | undefined;
  function tailscale(): Promise<TailscalePort> {
    tailscalePort ??= import('./tailscale-port.ts').then(
      ({ TailscalePort }) => new TailscalePort(daemon, calls, startNotifier),
    );
    return tailscalePort;
  }

  /** Notifications link to where a phone can follow. */
  function startNotifier(): void {
    if (!closing) daemon.notifier.start(daemon.store.getMeta('tailscale')?.url ?? outer?.url ?? url);
  }

  const calls: Calls = {
    ...hostCalls(daemon, { url: () => url, shutDown }),
    ...remoteCalls(daemon, { url: () => url, outerUrl: () => outer?.url, tailscale }),
    ...setupCalls(daemon),
    ...threadCalls(daemon),
    ...steeringCalls(daemon),
    ...searchCalls(daemon),
    ...terminalCalls(daemon),
    ...branchCalls(daemon),
    ...importCalls(daemon),
    ...gitCalls(daemon),
    ...notificationCalls(daemon),
    ...scheduleCalls(daemon),
    ...usageCalls(daemon),
    ...delegationCalls(daemon),
    openApi: async () => (await import('./openapi.ts')).openApiDocument(),
  };
  const server = apiServer(daemon, calls);
  async function giveUp(error: unknown): Promise<never> {
    server.close();
    await daemon.close(true);
    throw error;
  }
  daemon.link.serveTool = agentCalls(daemon);
  await upgradeTrust(daemon);
  await daemon.link.open();
  await daemon.workspaces.commands.recover();
  await daemon.workspaces.setups.recover();
  await cleanUpAfterCrash(daemon);
  await finishRewinds(daemon);
  const url = await listen(server, daemon, port ?? config.port).catch(giveUp);
  const { remoteAccess } = config;
  outer = remoteAccess && (await (await import('./outer.ts')).openOuterPort(daemon, calls, remoteAccess).catch(giveUp));

  // A service manager restarts with SIGTERM; a person who presses Ctrl-C means everything.
  process.on('SIGTERM', () => shutDown(true)).on('SIGHUP', () => shutDown(true));
  process.on('SIGINT', () => shutDown(false));
  announce(paths, { pid: process.pid, url, runId: daemon.access.runId });
  log(`version ${VERSION} serves ${url}`);
  daemon.machines.start();
  daemon.workspaces.branches.start();
  startNotifier();
  // It logs a failure itself, and tries again.
  if (daemon.store.getMeta('tailscale')) void tailscale().then((each) => each.resume().catch(() => {}));
  daemon.scheduler.start({ ...steeringCalls(daemon), ...importCalls(daemon) });
  try {
    daemon.store.setMeta('port', Number(new URL(url).port));
  } catch (error) {
    log('cannot remember the port', error);
  }
}

function announce(paths: DataPaths, announcement: Announcement): void {
  writeFileSync(`${paths.announcement}.new`, JSON.stringify(announcement), { mode: 0o600 });
  renameSync(`${paths.announcement}.new`, paths.announcement);
}
