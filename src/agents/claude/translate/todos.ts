// Tracks Claude's to-do list. Each turn or subagent that changes the list gets one plan item, which is kept current.
import type {
  TaskCreateOutput,
  TaskListOutput,
  TaskUpdateInput,
  TaskUpdateOutput,
  TodoWriteInput,
} from '@anthropic-ai/claude-agent-sdk/sdk-tools';
import type { Call, Host } from './signals.ts';

const STATUS = { pending: 'pending', in_progress: 'active', completed: 'done' } as const;
type Entry = { text: string; status: (typeof STATUS)[keyof typeof STATUS] };

export const TODO_TOOLS = new Set(['TodoWrite', 'TaskCreate', 'TaskUpdate', 'TaskList']);

export class Todos {
  readonly #host: Host;
  #list = new Map<string, Entry>();
  /** The plan item of each subagent. The root agent's key is `undefined`. */
  readonly #itemIds = new Map<string | undefined, string>();

  constructor(host: Host) {
    this.#host = host;
  }

  /** Applies a successful call to the list. Returns false if the list cannot show the call's effect. */
  apply(call: Call, result: unknown): boolean {
    const entries = this.#entriesAfter(call, result);
    if (!entries) return false;
    const { itemId, taskId } = call;
    const shown = this.#itemIds.get(taskId);
    if (shown) this.#host.emit({ type: 'item.updated', id: shown, patch: { entries } });
    else if (entries.length) {
      this.#itemIds.set(taskId, itemId);
      this.#host.emit({ type: 'item.added', item: { id: itemId, taskId, kind: 'plan', status: 'completed', entries } });
    }
    return true;
  }

  forget(taskId?: string): void {
    this.#itemIds.delete(taskId);
  }

  clear(): void {
    this.#list.clear();
  }

  #entriesAfter({ name, input }: Call, result: unknown): Entry[] | undefined {
    if (name === 'TodoWrite') {
      const { todos } = input as unknown as TodoWriteInput;
      return todos.map(({ content, status }) => ({ text: content, status: STATUS[status] }));
    }
    if (!result) return undefined;
    if (name === 'TaskCreate') {
      const { id, subject } = (result as TaskCreateOutput).task;
      if ([...this.#list.values()].every(({ status }) => status === 'done')) this.clear();
      this.#list.set(id, { text: subject, status: 'pending' });
    } else if (name === 'TaskList') {
      const { tasks } = result as TaskListOutput;
      this.#list = new Map(tasks.map(({ id, subject, status }) => [id, { text: subject, status: STATUS[status] }]));
    } else {
      const { taskId, subject, status } = input as unknown as TaskUpdateInput;
      // An entry that an earlier process created is unknown until Claude lists all entries.
      const entry = this.#list.get(taskId);
      if (!entry || !(result as TaskUpdateOutput).success) return undefined;
      if (status === 'deleted') this.#list.delete(taskId);
      else this.#list.set(taskId, { text: subject ?? entry.text, status: status ? STATUS[status] : entry.status });
    }
    return [...this.#list.values()];
  }
}
