// Works out which thread, and which of its tasks or terminals, each listening socket belongs to.
import type { Task } from '../../protocol/records.ts';
import type { ListeningPort } from '../../protocol/serving.ts';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { type Listener, loopbackAddress } from '../../system/listeners.ts';
import { commandOfTask, runsCommand } from '../../thread/serving.ts';
import type { ThreadState } from '../../thread/state.ts';
import type { Core } from '../core/feature.ts';
import type { Terminals } from '../terminals/terminals.ts';
import { isServingProcess, likeness } from './commands.ts';
import { type HeldSocket, Sockets } from './sockets.ts';

export type ThreadSocket = HeldSocket & Omit<ListeningPort, 'port'> & { threadId: string };

export interface Findings {
  sockets: ThreadSocket[];
  addressOf(threadId: string, port: number): string | undefined;
}

type Parts = Pick<Core, 'engine'> & { terminals: Terminals };

export class Survey {
  readonly #parts: Parts;
  readonly #sockets = new Sockets();
  /** The task of each process that a task's command started. It tells apart two tasks with the same command. */
  #taskByProcess = new Map<string, string>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  async take(withSandboxes: boolean): Promise<Findings> {
    const { runner } = this.#parts.engine.cursor;
    const { all, held } = runner ? await this.#sockets.read(runner, withSandboxes) : { all: [], held: [] };
    const alive = new Set(held.flatMap(({ processes }) => processes.map(({ id }) => id)));
    this.#taskByProcess = new Map([...this.#taskByProcess].filter(([id]) => alive.has(id)));
    const sockets = held.flatMap((socket) => this.#place(socket) ?? []);
    const isOf = (threadId: string) => (listener: Listener) =>
      sockets.some((socket) => socket.id === listener.id && socket.threadId === threadId);
    return { sockets, addressOf: (threadId, port) => loopbackAddress(all, port, isOf(threadId)) };
  }

  #place(socket: HeldSocket): ThreadSocket | undefined {
    const { engine, terminals } = this.#parts;
    const [first = '', second = '', sessionId] = socket.mark;
    if (first === 'terminal') {
      const terminal = terminals.withMark(second);
      return (
        terminal && {
          ...socket,
          threadId: terminal.threadId,
          source: terminal.name === RUN_TERMINAL ? 'run' : 'terminal',
        }
      );
    }
    // An agent that several threads share marks only its commands with a session.
    const isShared = first === 'shared';
    const state = isShared
      ? [...engine.live.values()].find(({ head }) => sessionId && head.sessionId === sessionId)
      : (engine.live.get(first) ?? [...engine.live.values()].find(({ head }) => head.run?.mark === first));
    if (!state) return undefined;
    const threadId = state.head.id;
    const task = this.#taskOf(socket, state);
    if (task) return { ...socket, threadId, source: 'task', taskId: task.id };
    // The agent and its MCP servers listen too. Those ports control the agent, and are not the thread's to show.
    const isFromCommand =
      isShared || socket.isDetached || socket.processes.some(({ command }) => isServingProcess(command));
    return isFromCommand ? { ...socket, threadId, source: 'agent' } : undefined;
  }

  #taskOf({ processes }: HeldSocket, { tasks }: ThreadState): Task | undefined {
    const known = tasks.find((task) => processes.some(({ id }) => this.#taskByProcess.get(id) === task.id));
    if (known) return known;
    const taken = new Set(this.#taskByProcess.values());
    // The topmost process comes first, because one task's script can run the command of another.
    for (const { id, command } of processes) {
      const [best] = tasks
        .filter(runsCommand)
        .map((task) => ({ task, score: likeness(commandOfTask(task), command) }))
        .filter(({ score }) => score)
        .sort((a, b) => b.score - a.score || Number(taken.has(a.task.id)) - Number(taken.has(b.task.id)));
      if (!best) continue;
      this.#taskByProcess.set(id, best.task.id);
      return best.task;
    }
    return undefined;
  }
}
