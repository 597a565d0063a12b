// Gives an adapter its context, and ends the processes that it started.

import type { ChildProcess, ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { pipeline, type Readable, Transform } from 'node:stream';
import spawn from 'cross-spawn';
import { type AgentContext, AgentFailure, type Connect, type Park, type SpawnOptions } from '../agents/adapter.ts';
import { ADAPTERS } from '../agents/registry.ts';
import { attachmentPath, saveAttachment } from '../system/attachments.ts';
import type { Log } from '../system/log.ts';
import { OWNER_VARIABLE } from '../system/owner.ts';
import type { DataPaths } from '../system/paths.ts';
import { markChild, ProcessTree } from '../system/process-tree.ts';
import { secretsOfChild, secretsOfLaunch } from '../system/secrets.ts';
import { describeSurvivors, noteSurvivors } from '../system/survivors.ts';
import type { AgentProcess } from './agent-run.ts';
import { anyLeftRunning } from './left-running.ts';
import type { Outbox } from './outbox.ts';
import type { AgentStart } from './runner.ts';
import { withoutLoopbackProxy } from './tools/no-proxy.ts';
import type { ToolEndpoint } from './tools/server.ts';

const FORCED_GRACE_MS = 500;
const onWindows = process.platform === 'win32';
const sharedMarks = new WeakMap<ChildProcess, string>();

export interface RunnerEnvironment {
  instance: string;
  paths: DataPaths;
  outbox: Outbox;
  /** The import process has no connectors, because it needs only the context. */
  connectors?: ReadonlyMap<string, Connect>;
  parkers?: ReadonlyMap<string, Park>;
  toolEndpoint?: ToolEndpoint;
  log: Log;
}

export function agentProcess(
  start: AgentStart,
  { instance, paths, outbox, connectors, parkers, toolEndpoint, log }: RunnerEnvironment,
): AgentProcess & { context(emit: AgentContext['emit']): AgentContext } {
  const { key } = start;
  let { threadId = 'catalog', cwd } = start;
  const isForThread = start.threadId !== undefined || start.spare !== undefined;
  const delegates = start.launch.delegates && isForThread;
  const servesMcp = delegates && !ADAPTERS.get(start.launch.adapter)?.relaysTools;
  const launch = servesMcp ? withoutLoopbackProxy(start.launch) : start.launch;
  const owner = `${instance}/${key}`;
  const tree = new ProcessTree(owner);
  const ended = new AbortController();
  let sessionId = start.sessionId;
  let report: AgentContext['emit'] | undefined;

  function gate(source: Readable, writer?: ChildProcess): Readable {
    let passChunk: (() => void) | undefined;
    let hasExited = false;
    const release = () => {
      const pass = passChunk;
      passChunk = undefined;
      pass?.();
    };
    // After the process exits, its remaining output is not held back: it is small, and would be lost if it came late.
    writer?.once('exit', () => {
      hasExited = true;
      release();
    });
    const gated = new Transform({
      transform(chunk, _, pass) {
        if (hasExited || !outbox.isFull) return pass(null, chunk);
        passChunk = () => pass(null, chunk);
        outbox.whenThereIsRoom(release);
      },
    });
    // The callback ignores errors, because the reader of `gated` receives them.
    return pipeline(source, gated, () => {});
  }

  function startChild(command: string, args: string[], options: SpawnOptions = {}): ChildProcessWithoutNullStreams {
    if (ended.signal.aborted) throw new Error('The agent was stopped while it was starting.');
    const mark = options.shared ? `${instance}/shared/${randomUUID()}` : owner;
    const env = { ...(options.env ?? launch.env), [OWNER_VARIABLE]: mark };
    const child = spawn(command, args, { cwd: options.cwd ?? cwd, env, detached: !onWindows, windowsHide: true });
    if (options.shared) sharedMarks.set(child, mark);
    markChild(child, mark);
    secretsOfChild.set(child, secretsOfLaunch(launch));
    // A failed write to an agent that has just died must not crash the runner and its other agents.
    child.stdin?.on('error', () => {});
    if (child.stdout) child.stdout = gate(child.stdout, child);
    return child as ChildProcessWithoutNullStreams;
  }

  async function endProcesses(processes: ProcessTree, graceMs?: number): Promise<void> {
    const survivors = await processes.end(graceMs);
    if (!survivors.length) return;
    noteSurvivors(survivors, { paths, log });
    const text = describeSurvivors(survivors);
    report?.({
      type: 'item.added',
      item: { id: randomUUID(), kind: 'notice', status: 'completed', level: 'warning', text },
      atOnce: true,
    });
  }

  function endShared(child: ChildProcess, part?: string): Promise<void> {
    const mark = `${sharedMarks.get(child)}${part ? `/${part}` : ''}`;
    return endProcesses(new ProcessTree(mark), FORCED_GRACE_MS);
  }

  const context = (emit: AgentContext['emit']): AgentContext => ({
    launch,
    cwd,
    sessionId: start.sessionId,
    fork: start.fork,
    settings: start.settings,
    defaults: start.defaults,
    fresh: start.fresh,
    catalogOnly: !isForThread && !start.throwaway,
    throwaway: start.throwaway,
    claimed: start.claimed,
    stateFolder: path.join(paths.agents, launch.adapter),
    emit,
    log: (message, detail) => log(`${key}: ${message}`, detail),
    spawn: startChild,
    endShared,
    gate,
    attachmentPath: ({ id }) => attachmentPath(paths.attachments, threadId, id),
    saveAttachment: (name, mediaType, bytes) => saveAttachment(paths.attachments, threadId, { name, mediaType }, bytes),
  });

  return {
    context,

    async connect(emit) {
      report = emit;
      const connect = connectors?.get(launch.adapter);
      if (!connect) {
        const message = `The runner is from an older version that does not know "${launch.adapter}". It is replaced once all threads are idle.`;
        throw new AgentFailure('agent_unavailable', message);
      }
      let parked: unknown;
      if (start.spare) {
        const parking = parkers?.get(launch.adapter)?.(context(emit));
        parked = await parking?.catch((error) => log(`${key}: a spare agent did not start`, error));
        const claim = await start.spare;
        [threadId, cwd] = [claim.threadId, claim.command.cwd];
        emit({ type: 'marked', mark: key });
      }
      const tools = servesMcp ? await toolEndpoint?.offer(threadId, ended.signal) : undefined;
      const callTool = delegates && !servesMcp ? toolEndpoint?.direct(threadId, ended.signal) : undefined;
      const noteSession: typeof emit = (event) => {
        if (event.type === 'session') sessionId = event.sessionId;
        emit(event);
      };
      return connect({ ...context(noteSession), tools, callTool, parked });
    },

    async hasLeftRunning(traits) {
      if (onWindows) return undefined;
      // A shared server marks each command with its session.
      const [own, shared] = await Promise.all([tree.look(), new ProcessTree(`${instance}/shared`).look()]);
      if (shared.some((entry) => entry.owner?.endsWith(`/${sessionId}`))) return true;
      return anyLeftRunning(own, traits);
    },

    async recordDescendants() {
      await tree.look();
    },

    async end(force) {
      ended.abort();
      await endProcesses(tree, force ? FORCED_GRACE_MS : undefined);
    },
  };
}
