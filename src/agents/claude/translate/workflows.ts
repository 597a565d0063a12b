// A workflow's agents send no frames of their own, and are known only from the workflow's progress. Each agent becomes
// an item in the workflow's transcript and, once it has started, a task that holds its steps.
import { oneLine } from '../../common/one-line.ts';
import type { Host, SystemFrame } from './signals.ts';

/** The SDK has no type for this. Entries of other types, such as phases, have different fields. */
interface Entry {
  type: string;
  index: number;
  label: string;
  state: string;
  phaseTitle?: string;
  /** This is unset until the agent has started. */
  agentId?: string;
  promptPreview?: string;
  resultPreview?: string;
  error?: string;
  endedWithRun?: string;
}

export class Workflow {
  readonly #host: Host;
  readonly #taskId: string;
  readonly #agents = new Map<number, { itemId: string; agentId?: string; ended?: boolean }>();

  constructor(host: Host, taskId: string) {
    this.#host = host;
    this.#taskId = taskId;
  }

  has(agentId: string): boolean {
    return [...this.#agents.values()].some((agent) => agent.agentId === agentId);
  }

  /** Ends the tasks of the agents that were still running when the workflow ended. */
  end(): void {
    for (const { agentId, ended } of this.#agents.values())
      if (agentId && !ended) this.#host.emit({ type: 'task.ended', id: agentId, status: 'stopped' });
  }

  /** Updates the agents, and returns one line that describes the workflow's progress. */
  progressed(frame: SystemFrame<'task_progress'> & { workflow_progress?: Entry[] }): string {
    for (const entry of frame.workflow_progress ?? []) {
      if (entry.type === 'workflow_agent') this.#listed(entry, `${frame.uuid}-${entry.index}`);
    }
    const agents = [...this.#agents.values()];
    const done = agents.filter(({ ended }) => ended).length;
    const running = agents.filter(({ agentId, ended }) => agentId && !ended).length;
    return agents.length ? `${done} of ${agents.length} agents done, ${running} running` : frame.description;
  }

  #listed(entry: Entry, newId: string): void {
    const known = this.#agents.get(entry.index);
    if (known?.ended) return;
    const id = known?.itemId ?? newId;
    const patch = outcomeOf(entry);
    this.#agents.set(entry.index, { itemId: id, agentId: entry.agentId, ended: patch !== undefined });
    const title = oneLine([entry.phaseTitle, entry.label].filter(Boolean).join(': '));
    if (!known) {
      const view = { name: 'Agent', category: 'subagent', title, input: entry.promptPreview } as const;
      this.#host.emit({
        type: 'item.added',
        item: { id, taskId: this.#taskId, kind: 'tool', status: 'running', ...view },
      });
    }
    const { agentId, promptPreview: detail } = entry;
    if (agentId !== known?.agentId) {
      // A retry has a new agent id, but keeps the same item.
      if (known?.agentId) this.#host.emit({ type: 'task.ended', id: known.agentId, status: 'stopped' });
      const task = { kind: 'subagent', title, detail, parentId: this.#taskId, itemId: id } as const;
      if (agentId) this.#host.emit({ type: 'task.started', task: { ...task, id: agentId } });
    }
    if (!patch) return;
    this.#host.emit({ type: 'item.updated', id, patch });
    const status = patch.status === 'cancelled' ? 'stopped' : patch.status;
    if (agentId) this.#host.emit({ type: 'task.ended', id: agentId, status, summary: patch.output });
  }
}

function outcomeOf({ state, resultPreview, error, endedWithRun }: Entry) {
  if (state === 'done') return { status: 'completed', output: resultPreview } as const;
  if (state !== 'error') return undefined;
  return endedWithRun ? ({ status: 'cancelled' } as const) : ({ status: 'failed', output: error } as const);
}
