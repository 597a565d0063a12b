import { isUp } from '../../protocol/is-serving.ts';
import type { Task } from '../../protocol/records.ts';
import type { DevServer, ListeningPort } from '../../protocol/serving.ts';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { commandOfTask, runsCommand } from '../../thread/serving.ts';
import type { ThreadState } from '../../thread/state.ts';
import { urlOf } from './answering.ts';
import { isPlainlyServing } from './commands.ts';
import type { Parts } from './parts.ts';
import { ownCommand } from './run-command.ts';
import type { Servers } from './servers.ts';
import type { Findings, ThreadSocket } from './survey.ts';

const MIN_GAP_MS = 200;
const MAX_GAP_MS = 2000;
/** A command can leave a server behind that listens only later. It is looked for, ever less often, for this long. */
const FOLLOW_UP_MS = 120_000;
/** A server can open a debugger's port before its own, so it gets this long to listen on $PORT. */
const OWN_PORT_WAIT_MS = 3000;
const MAX_PORTS = 20;
const SOURCES: ListeningPort['source'][] = ['run', 'task', 'agent', 'terminal'];

/** Keeps the threads' ports and dev servers current. It has no timer while no task, terminal or server runs. */
export class Watcher {
  readonly #parts: Parts;
  readonly #servers: Servers;
  /** The threads whose server has been sent a request that it has not answered yet. */
  readonly #asking = new Set<string>();
  /** The project's run command, as it was when each task first listened. */
  #runCommands = new Map<string, Promise<string | undefined>>();
  #activeAt = 0;
  #next?: { at: number; cancel(): void };
  #isScanning = false;
  #isClosed = false;

  constructor(parts: Parts, servers: Servers) {
    this.#parts = parts;
    this.#servers = servers;
  }

  /** Something has started or ended, so ports may soon change. */
  nudge(): void {
    this.#activeAt = this.#parts.clock.now();
    this.#plan(MIN_GAP_MS);
  }

  close(): void {
    this.#isClosed = true;
    this.#next?.cancel();
  }

  #plan(gapMs: number): void {
    const { clock } = this.#parts;
    const at = clock.now() + gapMs;
    if (this.#isClosed || this.#isScanning || (this.#next && this.#next.at <= at)) return;
    this.#next?.cancel();
    this.#next = { at, cancel: clock.after(gapMs, () => void this.#run()) };
  }

  async #run(): Promise<void> {
    const { clock, log, store, terminals } = this.#parts;
    this.#next = undefined;
    this.#isScanning = true;
    await this.#scan().catch((error: unknown) => this.#isClosed || log('could not look for ports', error));
    this.#isScanning = false;
    if (this.#isClosed) return;
    const quietMs = clock.now() - this.#activeAt;
    const isAnythingRunning = terminals.needRunner || this.#commands.length || store.getMeta('serving')?.length;
    if (isAnythingRunning) this.#plan(Math.max(MIN_GAP_MS, Math.min(quietMs / 8, MAX_GAP_MS)));
    else if (quietMs < FOLLOW_UP_MS && this.#parts.engine.live.size) this.#plan(Math.max(MIN_GAP_MS, quietMs));
  }

  get #commands(): Task[] {
    return [...this.#parts.engine.live.values()].flatMap(({ tasks }) => tasks.filter(runsCommand));
  }

  async #scan(): Promise<void> {
    const { engine, store, terminals, ports, clock } = this.#parts;
    const mayServeInSandbox = (task: Task) =>
      task.isDevServer === undefined &&
      clock.now() - task.startedAt < FOLLOW_UP_MS &&
      clock.now() - task.startedAt > MAX_GAP_MS &&
      isPlainlyServing(commandOfTask(task), [], []);
    const findings = await ports.find(this.#commands.some(mayServeInSandbox));
    const running = new Set(this.#commands.map(({ id }) => id));
    this.#runCommands = new Map([...this.#runCommands].filter(([taskId]) => running.has(taskId)));
    const runs = terminals.all.filter(({ name }) => name === RUN_TERMINAL);
    const served = () => store.getMeta('serving') ?? [];
    for (const id of new Set([...served(), ...[...findings.sockets, ...runs].map(({ threadId }) => threadId)]))
      await this.#update(id, findings);
    const stillServed = served().filter((id) => {
      const head = engine.find(id)?.head;
      return head?.ports || isUp(head?.devServer);
    });
    if (stillServed.length < served().length) store.setMeta('serving', stillServed);
  }

  async #update(threadId: string, findings: Findings): Promise<void> {
    const { engine, store, log } = this.#parts;
    const state = engine.find(threadId);
    if (!state) return;
    const sockets = findings.sockets.filter((socket) => socket.threadId === threadId);
    const serverIds = await this.#plainServers(state, sockets);
    const ports = portsOf(sockets, state.head.devServer);
    if (this.#isClosed || !engine.find(threadId)) return;
    // The list is stored so that the next daemon finds the threads whose ports it must check.
    const remember = () => store.setMeta('serving', [...new Set([...(store.getMeta('serving') ?? []), threadId])]);
    engine.act(threadId, { type: 'portsFound', ports, serverIds }, remember);
    const { devServer } = engine.state(threadId).head;
    const report = (error: unknown) => log('could not check a dev server', error);
    if (isUp(devServer) !== this.#servers.hasTerminal(threadId)) this.#servers.reconcile(threadId).catch(report);
    else if (devServer && isUp(devServer)) this.#findUrl(threadId, devServer, ports, findings).catch(report);
  }

  async #plainServers({ head, tasks }: ThreadState, sockets: ThreadSocket[]): Promise<string[]> {
    const found: string[] = [];
    for (const task of tasks) {
      const own = sockets.filter(({ taskId }) => taskId === task.id);
      if (task.isDevServer !== undefined || !own.length) continue;
      const reading =
        this.#runCommands.get(task.id) ??
        ownCommand(head.cwd).then(
          (run) => run?.command,
          () => undefined,
        );
      this.#runCommands.set(task.id, reading);
      const runCommands = [await reading, head.devServer?.given].flatMap((command) => command ?? []);
      const serves = ({ processes }: ThreadSocket) =>
        isPlainlyServing(
          commandOfTask(task),
          processes.map(({ command }) => command),
          runCommands,
        );
      if (own.some(serves)) found.push(task.id);
    }
    return found;
  }

  async #findUrl(threadId: string, devServer: DevServer, ports: ListeningPort[], findings: Findings): Promise<void> {
    const own = ports.filter(({ source }) => source === 'run').map(({ port }) => port);
    const waits = this.#parts.clock.now() - devServer.startedAt < OWN_PORT_WAIT_MS;
    // A container's port belongs to no process of the thread, so $PORT is also tried when no port is known.
    const candidates = own.includes(devServer.port) || !own.length ? [devServer.port] : waits ? [] : own;
    const isCurrent = devServer.url && (!own.length || candidates.some((port) => devServer.url?.endsWith(`:${port}`)));
    // During a restart, the earlier process could still answer.
    const isOpen = this.#parts.terminals.socketOf(threadId, RUN_TERMINAL);
    if (isCurrent || !isOpen || this.#asking.has(threadId)) return;
    this.#asking.add(threadId);
    try {
      for (const port of candidates) {
        const url = await urlOf(port, findings.addressOf(threadId, port));
        if (url)
          return this.#isClosed ? undefined : this.#servers.update(threadId, devServer, { status: 'running', url });
      }
    } finally {
      this.#asking.delete(threadId);
    }
  }
}

/** The port that the user most likely wants comes first. */
function portsOf(sockets: ThreadSocket[], devServer?: DevServer): ListeningPort[] {
  const reachable = sockets.filter(({ isIsolated }) => !isIsolated);
  const byPort = new Map(reachable.map(({ port, source, taskId }) => [port, { port, source, taskId }]));
  const rank = ({ port, source }: ListeningPort) => (port === devServer?.port ? -1 : SOURCES.indexOf(source));
  return [...byPort.values()].sort((a, b) => rank(a) - rank(b) || a.port - b.port).slice(0, MAX_PORTS);
}
