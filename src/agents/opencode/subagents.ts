// Shows child sessions as tasks. A task has its session's id, so a resumed session is the same task.
import type { ToolPart } from '@opencode-ai/sdk/v2/client';
import type { NewTask, TaskEnd } from '../../protocol/events.ts';
import type { Cause } from '../../protocol/records.ts';
import type { Ports } from './frames.ts';
import type { Wake } from './inbox.ts';
import { describeTool, metadataOf, toolItemId } from './tools.ts';
import { Transcript } from './transcript.ts';

interface Subagent {
  task: NewTask;
  transcript: Transcript;
  running: boolean;
  background: boolean;
  /** The tool call that last started or resumed the subagent. */
  callId: string;
}

export class Subagents {
  readonly #ports: Ports;
  readonly #all = new Map<string, Subagent>();

  constructor(ports: Ports) {
    this.#ports = ports;
  }

  get anyRunning(): boolean {
    return [...this.#all.values()].some(({ running }) => running);
  }

  transcriptOf(sessionId: string): Transcript | undefined {
    return this.#all.get(sessionId)?.transcript;
  }

  /** The tool call names its child session before that session sends any event. */
  toolUpdated(part: ToolPart, caller: Transcript): void {
    if (caller.taskId && part.state.status === 'running')
      this.#ports.emit({
        type: 'task.progress',
        id: caller.taskId,
        progress: describeTool(part, this.#ports.cwd).title,
      });
    const task = taskIn(part, caller.taskId);
    if (!task) return;
    const { id } = task;
    const callId = toolItemId(part);
    const subagent = this.#all.get(id) ?? {
      task,
      transcript: new Transcript(this.#ports, id),
      running: false,
      background: false,
      callId: '',
    };
    this.#all.set(id, subagent);
    subagent.background = metadataOf(part).background === true;
    if (subagent.callId !== callId) this.markRunning(id);
    subagent.callId = callId;
    // A subagent that failed before its first step sends no events, so its task is ended here.
    if (part.state.status === 'error' && !subagent.transcript.step)
      this.#end(subagent, caller.stopping ? 'stopped' : 'failed', part.state.error);
  }

  markRunning(id: string): void {
    const subagent = this.#all.get(id);
    if (!subagent || subagent.running) return;
    subagent.running = true;
    this.#ports.emit({ type: 'task.started', task: subagent.task });
  }

  idle(id: string): void {
    const subagent = this.#all.get(id);
    if (!subagent) return;
    const { aborted, failure, lastText, step } = subagent.transcript;
    if (aborted || (!step && !failure)) this.#end(subagent, 'stopped');
    else this.#end(subagent, failure ? 'failed' : 'completed', failure?.message ?? lastText);
  }

  /** Without an id, this marks every subagent, because aborting the root session aborts all its children. */
  stopping(id?: string): void {
    for (const { task, running, transcript } of this.#all.values())
      if (running && (!id || task.id === id)) transcript.stopping = true;
  }

  causeOf(wakes: Wake[]): Cause | undefined {
    return causeOf(wakes, (id) => this.#all.get(id)?.task);
  }

  #end(subagent: Subagent, status: TaskEnd, summary?: string): void {
    const { task, running, background, transcript } = subagent;
    transcript.reset();
    if (!running) return;
    subagent.running = false;
    if (background && !task.parentId && status !== 'stopped') this.#ports.emit({ type: 'due', due: true });
    this.#ports.emit({ type: 'task.ended', id: task.id, status, summary });
  }
}

export function taskIn(part: ToolPart, parentId?: string): NewTask | undefined {
  const { sessionId: id } = metadataOf(part);
  if (part.tool !== 'task' || typeof id !== 'string') return undefined;
  const { description, command, prompt = '' } = part.state.input;
  return {
    id,
    kind: 'subagent',
    title: String(description || (command ? `/${command}` : 'Subagent')),
    detail: String(prompt),
    itemId: toolItemId(part),
    parentId,
  };
}

export function causeOf(wakes: Wake[], taskOf: (id: string) => NewTask | undefined): Cause | undefined {
  const texts = wakes.map(
    ({ taskId, failed }) => `${taskOf(taskId)?.title ?? 'A subagent'} ${failed ? 'failed' : 'finished'}`,
  );
  return wakes.length ? { text: texts.join(', '), taskIds: wakes.map(({ taskId }) => taskId) } : undefined;
}
