// Tracks shells, monitors and subagents. Their frames can arrive at any time, inside or outside a turn.

import type { NewTask, TaskEnd } from '../../../protocol/events.ts';
import { LIMITS } from '../../../protocol/limits.ts';
import { lastChars } from '../../../protocol/text.ts';
import { END_WORDS } from '../../common/cause.ts';
import { oneLine } from '../../common/one-line.ts';
import { workflowCall } from './calls.ts';
import { type Call, type Host, type SystemFrame, stringIn } from './signals.ts';
import type { Tools } from './tools.ts';
import type { Wakes } from './wakes.ts';
import { Workflow } from './workflows.ts';

interface Run {
  task: NewTask;
  runId?: string;
  nativeType?: string;
  background: boolean;
  /** `ending` means that the outcome is known, but the task's notification has not arrived yet. */
  state: 'running' | 'ending' | 'ended';
  /** True once the task has appeared in the CLI's list of background tasks. */
  listed?: boolean;
  /** The tail of a foreground command's output, kept in case the command moves to the background. */
  output?: string;
  finalOutput?: string;
  workflow?: Workflow;
  /** True if the user or the model has asked to stop the task. */
  stopping?: boolean;
}

const MAX_LABEL_CHARS = 60;
/** A command longer than this is labelled with its description instead. */
const MAX_COMMAND_CHARS = 40;

/** A foreground command is shown only as its tool item, not as a task. */
const isShown = (run: Run) => run.background || run.task.kind === 'subagent';

/** Claude marks a skill that runs as a subagent as `ambient` (housekeeping), although the turn waits for its work. */
export const isSkill = ({ ambient, task_type, is_backgrounded }: SystemFrame<'task_started'>) =>
  ambient === true && task_type === 'local_agent' && is_backgrounded === false;

export class Tasks {
  readonly #host: Host;
  readonly #tools: Tools;
  readonly #wakes: Wakes;
  readonly #live = new Map<string, Run>();
  /** Ended tasks are kept to recognize late frames and resumed subagents. */
  readonly #ended = new Map<string, Run>();
  #listedIds = new Set<string>();

  constructor(host: Host, tools: Tools, wakes: Wakes) {
    this.#host = host;
    this.#tools = tools;
    this.#wakes = wakes;
  }

  get runningIds(): string[] {
    return [...this.#live.keys()];
  }

  /** Whether the task is running and writes output that can be read. */
  hasLiveOutput(id: string): boolean {
    const run = this.#live.get(id);
    return run?.nativeType === 'local_bash' || run?.nativeType === 'monitor_ws';
  }

  isWorkflowAgent(id: string): boolean {
    return [...this.#live.values(), ...this.#ended.values()].some(({ workflow }) => workflow?.has(id));
  }

  isSubagent(id: string): boolean {
    return this.#find(id)?.task.kind === 'subagent';
  }

  /** Returns the task that a subagent's request belongs to. For a workflow's agent, that is the workflow's task. */
  askerOf(agentId: string): string | undefined {
    if (this.#live.has(agentId)) return agentId;
    const groups = [...this.#live.values()].filter(
      (run) => run.task.kind === 'subagent' && run.nativeType !== 'local_agent',
    );
    return (groups.find(({ workflow }) => workflow?.has(agentId)) ?? groups.at(-1))?.task.id;
  }

  labelOf(id: string): string {
    const run = this.#find(id);
    if (!run) return 'A task';
    const { kind, title, detail } = run.task;
    if (kind === 'shell' && detail && oneLine(detail, MAX_COMMAND_CHARS) === detail && !detail.includes('`')) {
      return `\`${detail}\``;
    }
    const name = `"${oneLine(title, MAX_LABEL_CHARS)}"`;
    if (run.workflow) return `Workflow ${name}`;
    return kind === 'shell' ? name : `${kind === 'monitor' ? 'Monitor' : 'Subagent'} ${name}`;
  }

  started(frame: SystemFrame<'task_started'>): void {
    const { task_id: id, run_id: runId, prompt } = frame;
    const earlier = this.#find(id);
    if ((frame.ambient && !isSkill(frame)) || (earlier?.runId && runId && runId <= earlier.runId)) return;
    const task = earlier?.task ?? this.#describe(frame, this.#tools.find(frame.tool_use_id));
    const background = frame.is_backgrounded !== false;
    const listed = this.#listedIds.has(id);
    const run: Run = { task, runId, nativeType: frame.task_type, background, state: 'running', listed };
    if (frame.task_type === 'local_workflow') run.workflow = new Workflow(this.#host, id);
    this.#ended.delete(id);
    this.#live.set(id, run);
    if (frame.task_type === 'local_workflow') this.#host.emit({ type: 'used', ...workflowCall(id) });
    if (!isShown(run)) return;
    this.#host.emit({ type: 'task.started', task });
    // A subagent restarts to read the notification of a task that it started, so the root agent will not get it.
    this.#wakes.absorbed((wake) => wake.parentId === id);
    if (prompt && (earlier || this.#tools.find(frame.tool_use_id)?.name === 'SendMessage')) {
      const item = { id: frame.uuid, taskId: id, text: prompt, attachments: [] };
      this.#host.emit({ type: 'item.added', item: { ...item, kind: 'user', status: 'completed' } });
    }
  }

  updated(frame: SystemFrame<'task_updated'>): void {
    const run = this.#runOf(frame);
    if (!run) return;
    const { status, is_backgrounded } = frame.patch;
    if (status === 'completed' || status === 'failed' || status === 'killed') run.state = 'ending';
    if (!is_backgrounded) return;
    const wasShown = isShown(run);
    run.background = true;
    if (wasShown) return;
    this.#host.emit({ type: 'task.started', task: run.task });
    if (run.output) this.#host.emit({ type: 'task.appended', id: run.task.id, text: run.output });
  }

  progressed(frame: SystemFrame<'task_progress'>): void {
    const run = this.#runOf(frame);
    if (!run || !isShown(run)) return;
    const progress = oneLine(run.workflow?.progressed(frame) ?? frame.summary ?? frame.description);
    this.#host.emit({ type: 'task.progress', id: run.task.id, progress });
  }

  stopping(id: string): void {
    const run = this.#live.get(id);
    if (run) run.stopping = true;
  }

  outputGrew(id: string, text: string): void {
    const run = this.#live.get(id);
    if (!run) return;
    if (isShown(run)) this.#host.emit({ type: 'task.appended', id, text });
    else if (run.task.itemId) {
      run.output = lastChars((run.output ?? '') + text, LIMITS.previewChars);
      this.#host.emit({ type: 'item.appended', id: run.task.itemId, text });
    }
  }

  outputEnded(id: string, output: string): void {
    const run = this.#live.get(id);
    if (run) run.finalOutput = output;
  }

  notified(frame: SystemFrame<'task_notification'>): void {
    const run = this.#runOf(frame);
    if (!run) return;
    const { id, parentId } = run.task;
    const toldToParent = parentId !== undefined && this.#live.has(parentId);
    if (run.background && !toldToParent && (frame.status !== 'stopped' || this.#wakesWhenStopped(run))) {
      const text = `${this.labelOf(id)} ${END_WORDS[frame.status]}`;
      this.#wakes.expect({ taskId: id, parentId, runId: run.runId, text });
    }
    this.#end(run, frame.status, frame.summary);
  }

  /** The list is authoritative: a task that leaves it without a notification is ended, or it would run forever. */
  listed({ tasks }: SystemFrame<'background_tasks_changed'>): void {
    this.#listedIds = new Set(tasks.map(({ task_id }) => task_id));
    for (const [id, run] of this.#live) {
      if (this.#listedIds.has(id)) run.listed = true;
      else if (run.listed && run.state === 'running') this.#end(run, 'stopped');
    }
  }

  /** Whether stopping this task starts a turn. Claude itself stops a monitor that expires or prints too much. */
  #wakesWhenStopped({ task, workflow, stopping }: Run): boolean {
    if (task.kind === 'subagent') return !workflow;
    return task.kind === 'monitor' && !task.parentId && !stopping && !this.#tools.isStopping(task.id);
  }

  #end(run: Run, status: TaskEnd, summary?: string): void {
    const { id, detail } = run.task;
    this.#live.delete(id);
    if (!isShown(run)) return;
    const task = { ...run.task, detail: detail && oneLine(detail) };
    this.#ended.set(id, { task, runId: run.runId, workflow: run.workflow, background: true, state: 'ended' });
    run.workflow?.end();
    this.#tools.forget(id);
    this.#host.emit({ type: 'task.ended', id, status, summary, output: run.finalOutput });
  }

  #find(id: string): Run | undefined {
    return this.#live.get(id) ?? this.#ended.get(id);
  }

  /** Ignores a frame from an earlier run of the task. Run ids sort in the order in which the runs started. */
  #runOf({ task_id, run_id }: { task_id: string; run_id?: string }): Run | undefined {
    const run = this.#live.get(task_id);
    return run?.runId && run_id && run_id < run.runId ? undefined : run;
  }

  #describe(frame: SystemFrame<'task_started'>, call?: Call): NewTask {
    const parentId = frame.parent_task_id ?? call?.taskId;
    return {
      id: frame.task_id,
      kind: kindOf(frame.task_type, call),
      title: oneLine(frame.description),
      parentId: parentId && this.#find(parentId) ? parentId : undefined,
      itemId: call?.itemId,
      detail: (call && stringIn(call.input, 'command')) ?? frame.prompt,
    };
  }
}

function kindOf(nativeType = '', call?: Call): NewTask['kind'] {
  if (call?.name === 'Monitor' || /^(monitor|mcp)/.test(nativeType)) return 'monitor';
  return nativeType === 'local_bash' ? 'shell' : 'subagent';
}
