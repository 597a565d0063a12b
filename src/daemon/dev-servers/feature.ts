import type { Change } from '../../protocol/changes.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Request } from '../../protocol/records.ts';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { allowedCommand } from '../../thread/run-request.ts';
import { runsCommand } from '../../thread/serving.ts';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './parts.ts';
import type { Servers } from './servers.ts';
import type { Watcher } from './watcher.ts';

/** Whether a command has ended or become a task. Either can leave a process that listens. */
function mayChangePorts(change: Change): boolean {
  if (change.type !== 'put') return false;
  if (change.kind === 'task') return runsCommand(change.record);
  const item = change.kind === 'item' && change.record;
  return item && item.kind === 'tool' && item.category === 'command' && item.status !== 'running';
}

export function devServersFeature(parts: Parts) {
  const { engine, gate, store, terminals, log } = parts;
  let loading: Promise<{ servers: Servers; watcher: Watcher }> | undefined;
  let isStopped = false;

  function load() {
    loading ??= Promise.all([import('./servers.ts'), import('./watcher.ts')]).then(([{ Servers }, { Watcher }]) => {
      const servers = new Servers(parts);
      return { servers, watcher: new Watcher(parts, servers) };
    });
    return loading;
  }

  function nudge(): void {
    if (isStopped) return;
    load().then(
      ({ watcher }) => watcher.nudge(),
      (error: unknown) => log('could not look for ports', error),
    );
  }

  /** The user can answer after the agent's tool call has returned, so that call does not start the server itself. */
  async function startIfAllowed(threadId: string, request: Request): Promise<void> {
    const command = allowedCommand(request);
    if (!command || isStopped) return;
    try {
      await (await load()).servers.start(threadId, { command, restart: true, approves: false }).finally(nudge);
    } catch (error) {
      engine.act(threadId, { type: 'allowedRunFailed', requestId: request.id, reason: messageOf(error) });
    }
  }

  engine.onEffect('stopDevServer', async (threadId) => {
    if (loading || terminals.namesOf(threadId).includes(RUN_TERMINAL)) await (await load()).servers.stop(threadId);
  });

  const calls = {
    async getDevServer({ threadId }) {
      const { liveLog, savedLog } = await import('./log.ts');
      const { id, devServer, ports = [] } = engine.state(threadId).head;
      const { output = '' } = devServer ? ((await liveLog(parts, id)) ?? (await savedLog(parts, id))) : {};
      return { devServer, ports, output };
    },

    async startDevServer({ threadId, command, restart }) {
      await (await load()).servers.start(threadId, { command, restart }).finally(nudge);
      return { devServer: engine.state(threadId).head.devServer };
    },

    async stopDevServer({ threadId }) {
      await (await load()).servers.stop(engine.state(threadId).head.id);
      return {};
    },

    async updateTask({ threadId, taskId, isDevServer }) {
      await gate.submit(threadId, { type: 'markTask', id: taskId, isDevServer });
      return {};
    },
  } satisfies Feature['calls'];

  return {
    calls,
    start() {
      // Until now the runner's terminals were not known, so a dev server would have seemed to have ended.
      terminals.changed = nudge;
      if (terminals.needRunner || engine.live.size || store.getMeta('serving')?.length) nudge();
    },
    observe({ before, state, changes }) {
      if (before?.head === state.head) return;
      if (terminals.changed && changes.some(mayChangePorts)) nudge();
      for (const change of changes) {
        if (change.type !== 'put' || change.kind !== 'request') continue;
        // Only a request that was open until now has a new answer.
        if (before?.requests.some(({ id }) => id === change.record.id))
          startIfAllowed(state.head.id, change.record).catch((error) => log('could not start a dev server', error));
      }
    },
    async stop() {
      isStopped = true;
      (await loading)?.watcher.close();
    },
  } satisfies Feature;
}
