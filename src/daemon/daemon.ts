// Puts the daemon's parts together on one data folder.

import path from 'node:path';
import type { Config } from '../config/load.ts';
import { Database } from '../store/database.ts';
import { Store } from '../store/store.ts';
import { BUILD_ID } from '../system/build.ts';
import { settlesWithin, systemClock } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import { type DataPaths, defaultWorktreeFolder } from '../system/paths.ts';
import { Access } from './access/access.ts';
import { CallLog } from './access/call-log.ts';
import { Agents } from './agents/agents.ts';
import { Catalogs } from './agents/catalogs.ts';
import { Engine } from './core/engine.ts';
import { Feed } from './core/feed.ts';
import { Gate } from './core/gate.ts';
import { Reader } from './core/reader.ts';
import { requireImported } from './import/catch-up.ts';
import { Machines } from './machines/machines.ts';
import { Notifier } from './notifications/notifier.ts';
import { runnerHost } from './runner/host.ts';
import { RunnerLink } from './runner/link.ts';
import { Scheduler } from './schedules/scheduler.ts';
import { Indexer } from './search/indexer.ts';
import { Terminals } from './terminals/terminals.ts';
import { startBlocker } from './trust/trust.ts';
import { Workspaces } from './workspace/workspaces.ts';

const MINUTE_MS = 60_000;
const AGENTS_END_MS = 8000;
const LAST_INPUTS_MS = 5000;

export type Daemon = ReturnType<typeof assembleDaemon>;

export function assembleDaemon(paths: DataPaths, config: Config, log: Log) {
  const clock = systemClock;
  const store = new Store(new Database(paths.database));
  const access = new Access(store.db, paths.token);
  const agents = new Agents(config, paths.agents);
  const catalogs = new Catalogs(store, path.join(paths.agents, 'empty'));
  const feed = new Feed();
  const engine: Engine = new Engine({
    store,
    feed,
    clock,
    log,
    idleReleaseMs: config.idleReleaseMinutes * MINUTE_MS,
    maxLiveAgents: config.maxLiveAgents,
    canSteer: (agent) => agents.find(agent)?.info.capabilities.steer ?? false,
    labelOf: (agent) => agents.find(agent)?.info.label,
    startBlocker: (head, agent) => startBlocker(store, agents, head, agent),
    tookEffect(entry) {
      workspaces.observe(entry);
      if (entry.facts?.some(({ type }) => type === 'alert')) notifier.wake();
    },
    defaultsOf: ({ agent, cwd }) => catalogs.defaults(agent, cwd),
    catalogReported: ({ agent, cwd }, catalog) => catalogs.remember(agent, cwd, catalog),
  });
  const workspaces = new Workspaces({ engine, store, paths, log, timeoutMs: config.snapshotTimeoutSeconds * 1000 });
  const gate: Gate = new Gate(engine, {
    importFirst: (threadId) => requireImported(daemon, threadId),
    snapshotFirst: (threadId, type) =>
      type === 'answer' ? workspaces.beforeAnswer(threadId) : workspaces.beforeMessage(threadId),
  });
  const indexer = new Indexer(store, log, () => engine.ledger.live.size > 0);
  const terminals = new Terminals(store, feed);
  const link = new RunnerLink({
    terminals,
    engine,
    store,
    clock,
    log,
    host: runnerHost(paths, config, log),
    build: BUILD_ID,
    launchOf: (agent) => agents.get(agent).launch,
  });
  const reader = new Reader(engine, store);
  const notifier = new Notifier({ store, engine, reader, feed, clock, log, hooks: config.notify ?? [] });
  const scheduler = new Scheduler({ store, engine, feed, clock, log, alerted: () => notifier.wake() });
  const startedAt = Date.now();
  const machines = new Machines({ store, reader, log, startedAt, notified: (told) => notifier.passOn(told) });

  /** With `keepAgents` the runner works on, and the next daemon takes over where this one left off. */
  async function close(keepAgents: boolean): Promise<void> {
    machines.close();
    scheduler.close();
    const lastDeliveries = notifier.close();
    try {
      if (!keepAgents) {
        engine.stopAllAgents();
        await settlesWithin(clock, AGENTS_END_MS, link.noAgentLeft());
        await link.retire();
      }
      link.close();
      // A rewind that is cut short stays half done until the next start.
      await settlesWithin(clock, LAST_INPUTS_MS, gate.drained());
      await Promise.all([workspaces.close(), lastDeliveries]);
      engine.flush();
    } finally {
      indexer.close();
      link.close();
      engine.close();
      store.db.close();
    }
  }

  const daemon = {
    paths,
    worktreeFolder: config.worktreeFolder ?? defaultWorktreeFolder(paths),
    log,
    store,
    access,
    callLog: new CallLog(store.db, log),
    agents,
    catalogs,
    feed,
    engine,
    gate,
    link,
    workspaces,
    terminals,
    indexer,
    reader,
    machines,
    notifier,
    scheduler,
    startedAt,
    close,
  };
  return daemon;
}
