// A workflow's agents send no frames of their own. Its progress lists them, and each becomes a row of its transcript
// and, once it has begun, a task of its own for its steps.
import { oneLine } from '../../common/one-line.ts';
import type { Host, SystemFrame } from './signals.ts';

/** Untyped in the SDK. Entries of other types, such as phases, have other fields. */
interface Entry {
  type: string;
  index: number;
  label: string;
  state: string;
  phaseTitle?: string;
  /** Absent while it waits for its turn. */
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

  /** Agents that its progress never saw end go with it. */
  end(): void {
    for (const { agentId, ended } of this.#agents.values())
      if (agentId && !ended) this.#host.emit({ type: 'task.ended', id: agentId, status: 'stopped' });
  }

  /** Returns a line on how far it is. */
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
      // A retry is another agent in the same row.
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
