// Builds the core and the parts that features share, and lists the features.

import path from 'node:path';
import type { LiveConfig } from '../config/live.ts';
import type { Config } from '../config/load.ts';
import { Database } from '../store/database.ts';
import { Store } from '../store/store.ts';
import { BUILD_ID } from '../system/build.ts';
import { settlesWithin, systemClock } from '../system/clock.ts';
import type { Log } from '../system/log.ts';
import type { DataPaths } from '../system/paths.ts';
import { Access } from './access/access.ts';
import { CallLog } from './access/call-log.ts';
import { accessFeature } from './access/feature.ts';
import { accountsFeature } from './accounts/feature.ts';
import { Agents } from './agents/agents.ts';
import { Catalogs } from './agents/catalogs.ts';
import { agentsFeature } from './agents/feature.ts';
import { backupFeature } from './backup/feature.ts';
import { CommandRunner } from './commands/runner.ts';
import { Cleanups } from './core/cleanups.ts';
import { Engine } from './core/engine.ts';
import type { Calls, Core, Feature, Serving } from './core/feature.ts';
import { Feed } from './core/feed.ts';
import { Gate } from './core/gate.ts';
import { Reader } from './core/reader.ts';
import { delegationFeature } from './delegation/feature.ts';
import { demoFeature } from './demo/feature.ts';
import { devServersFeature } from './dev-servers/feature.ts';
import { Ports } from './dev-servers/ports.ts';
import { diffsFeature } from './diffs/feature.ts';
import { filesFeature } from './files/feature.ts';
import { foldersFeature } from './folders/feature.ts';
import { forkFeature } from './fork/feature.ts';
import { hostFeature } from './host/feature.ts';
import { requireImported } from './import/auto-import.ts';
import { importFeature } from './import/feature.ts';
import { keepAwakeFeature } from './keep-awake/feature.ts';
import { machinesFeature } from './machines/feature.ts';
import { Machines } from './machines/machines.ts';
import { mergeFeature } from './merge/feature.ts';
import { messagesFeature } from './messages/feature.ts';
import { notificationsFeature } from './notifications/feature.ts';
import { Notifier } from './notifications/notifier.ts';
import { previewFeature } from './preview/feature.ts';
import { promptsFeature } from './prompts/feature.ts';
import { pullRequestsFeature } from './pull-requests/feature.ts';
import { questionsFeature } from './questions/feature.ts';
import { rewindFeature } from './rewind/feature.ts';
import { runnerHost } from './runner/host.ts';
import { RunnerLink } from './runner/link.ts';
import { schedulesFeature } from './schedules/feature.ts';
import { searchFeature } from './search/feature.ts';
import { Indexer } from './search/indexer.ts';
import { settingsFeature } from './settings/feature.ts';
import { shippingFeature } from './shipping/feature.ts';
import { tailscaleFeature } from './tailscale/feature.ts';
import { terminalsFeature } from './terminals/feature.ts';
import { Terminals } from './terminals/terminals.ts';
import { threadToolsFeature } from './thread-tools/feature.ts';
import { threadsFeature } from './threads/feature.ts';
import { triggersFeature } from './triggers/feature.ts';
import { trustFeature } from './trust/feature.ts';
import { startBlocker } from './trust/trust.ts';
import { unattendedFeature } from './unattended/feature.ts';
import { usageFeature } from './usage/feature.ts';
import { storedSpending } from './usage/spending.ts';
import { Workspaces } from './workspace/workspaces.ts';
import { worktreesFeature } from './worktrees/feature.ts';
import { Setups } from './worktrees/setups.ts';

const MINUTE_MS = 60_000;
const AGENTS_END_TIMEOUT_MS = 8000;
const LAST_INPUTS_TIMEOUT_MS = 5000;

type CallNamesOf<Each> = Each extends { calls: infer Own } ? keyof Own : never;

function agentLimits({ idleReleaseMinutes, maxLiveAgents }: Config) {
  return { idleReleaseMs: idleReleaseMinutes && idleReleaseMinutes * MINUTE_MS, maxLiveAgents };
}

export function assembleDaemon(paths: DataPaths, config: LiveConfig, log: Log, serving: Serving) {
  const clock = systemClock;
  const store = new Store(new Database(paths.database));
  const agents = new Agents(config.current, paths.agents);
  const catalogs = new Catalogs(store, path.join(paths.agents, 'empty'));
  const feed = new Feed();
  const spending = storedSpending(store, config);
  const engine: Engine = new Engine({
    store,
    feed,
    clock,
    log,
    ...agentLimits(config.current),
    canSteer: (agent) => agents.find(agent)?.info.capabilities.steer ?? false,
    labelOf: (agent) => agents.find(agent)?.info.label,
    spending,
    startBlocker: (head, agent) => startBlocker(store, agents, head, agent),
    tookEffect(entry) {
      for (const observe of observers) observe(entry);
    },
    defaultsOf: ({ agent, cwd }) => catalogs.defaults(agent, cwd),
    catalogReported: ({ agent, cwd }, catalog) => catalogs.remember(agent, cwd, catalog),
  });
  const workspaces = new Workspaces({
    engine,
    store,
    paths,
    log,
    timeoutMs: () => config.current.snapshotTimeoutSeconds * 1000,
  });
  const gate: Gate = new Gate(engine, {
    worktreeFirst: async (threadId) => (await import('./worktrees/archive.ts')).restoreWorktree(parts, threadId),
    importFirst: (threadId) => requireImported(parts, threadId),
    snapshotFirst: (threadId, type) =>
      type === 'answer' ? workspaces.beforeAnswer(threadId) : workspaces.beforeMessage(threadId),
  });
  const cleanups = new Cleanups(store.db, log);
  const reader = new Reader(engine, store);
  const core: Core = { paths, config, log, clock, store, engine, gate, feed, reader, cleanups };

  const indexer = new Indexer(store, log, () => engine.live.size > 0);
  const terminals = new Terminals(store);
  const ports = new Ports({ engine, terminals });
  const host = runnerHost(paths, config, log);
  const link = new RunnerLink({
    ...core,
    terminals,
    host,
    build: BUILD_ID,
    launchOf: (name) => agents.get(name).launch,
  });
  const notifier = new Notifier(core);
  const startedAt = Date.now();
  const machines = new Machines({ ...core, startedAt, notified: (told) => notifier.passOn(told) });
  const commands = new CommandRunner(core);
  const setups = new Setups({ ...core, commands, notes: workspaces.notes });
  const access = new Access(store.db, paths.token);
  const callLog = new CallLog(store.db, log);
  // Filled in below. A feature that makes another feature's calls finds them here.
  const calls = {} as Calls;
  const shared = { agents, catalogs, link, workspaces, commands, setups, terminals, indexer, machines, notifier };
  const parts = { ...core, ...shared, ports, access, callLog, calls, serving, startedAt, spending };

  const tailscale = tailscaleFeature(parts);
  const preview = previewFeature({ ...parts, tailscalePort: tailscale.port });
  const listed = [
    // These recover in this order. Trust comes first, because the runner's replayed events can start agents.
    trustFeature(parts),
    { recover: () => link.open() },
    { recover: () => commands.recover(), close: () => commands.close() },
    worktreesFeature(parts),
    { recover: () => cleanups.recover() },
    threadsFeature(parts),
    rewindFeature(parts),

    { observe: workspaces.observe.bind(workspaces), close: () => workspaces.close() },
    hostFeature(parts),
    settingsFeature(parts),
    agentsFeature(parts),
    accountsFeature(parts),
    demoFeature(parts),
    foldersFeature(parts),
    messagesFeature(parts),
    promptsFeature(parts),
    searchFeature(parts),
    terminalsFeature(parts),
    devServersFeature(parts),
    forkFeature(parts),
    importFeature(parts),
    diffsFeature(parts),
    filesFeature(parts),
    shippingFeature(parts),
    pullRequestsFeature(parts),
    questionsFeature(parts),
    threadToolsFeature(parts),
    mergeFeature(parts),
    backupFeature(parts),
    usageFeature(parts),
    delegationFeature(parts),
    machinesFeature(parts),
    notificationsFeature(parts),
    tailscale,
    preview,
    accessFeature({ ...parts, tailscalePort: tailscale.port }),
    schedulesFeature(parts),
    triggersFeature(parts),
    unattendedFeature(parts),
    keepAwakeFeature(parts),
  ] as const;
  const features: readonly Feature[] = listed;
  const gather = (hook: keyof Feature) => Object.assign({}, ...features.map((feature) => feature[hook]));
  // The build fails here, and names the call, if a route has no feature that serves it.
  Object.assign(calls, gather('calls') as Pick<Calls, CallNamesOf<(typeof listed)[number]>> satisfies Calls);
  Object.assign(cleanups.handlers, gather('cleanups'));
  const observers = features.flatMap(({ observe }) => observe ?? []);
  config.onChange((before) => {
    for (const feature of features) feature.reconfigure?.(before);
    engine.limitAgents(agentLimits(config.current));
  });

  async function recover(): Promise<void> {
    for (const feature of features) await feature.recover?.();
  }

  function start(): void {
    for (const feature of features) feature.start?.();
  }

  function addressChanged(): void {
    for (const feature of features) feature.addressChanged?.();
  }

  /** With `keepAgents`, the runner and its agents keep working, and the next daemon takes them over. */
  async function close(keepAgents: boolean): Promise<void> {
    const stopped = features.map((feature) => feature.stop?.());
    try {
      if (!keepAgents) {
        engine.stopAllAgents();
        await settlesWithin(clock, AGENTS_END_TIMEOUT_MS, link.noAgentLeft());
        await link.retire();
      }
      link.close();
      // A rewind that is cut short stays half done until the next start.
      await settlesWithin(clock, LAST_INPUTS_TIMEOUT_MS, gate.drained());
      await Promise.all([...stopped, ...features.map((feature) => feature.close?.())]);
      engine.flush();
    } finally {
      indexer.close();
      link.close();
      engine.close();
      store.db.close();
    }
  }

  return {
    ...parts,
    previews: preview.previews,
    callsAcrossMachines: gather('callsAcrossMachines'),
    recover,
    start,
    addressChanged,
    close,
  };
}
