// A subagent is a Codex thread on the same connection. Only its own turns reliably show when it starts and ends.
import type { NewTask } from '../../../protocol/events.ts';
import { oneLine } from '../../common/one-line.ts';
import type { ThreadItem, TokenUsage, Turn, TurnError } from '../wire.ts';
import { CodexThread, textOf } from './codex-thread.ts';
import { failureOf, retryOf } from './failures.ts';
import { idOf, type Output } from './output.ts';
import type { Tally } from './tally.ts';
import { nameOf, viewOf } from './tools.ts';

const MAX_NAME_CHARS = 80;

export type Origin = Pick<NewTask, 'title' | 'detail' | 'itemId'> & { parent: CodexThread };

/** Returns the subagents that a tool call refers to. */
export function subagentsIn(
  item: ThreadItem,
): { threadId: string; spawned: boolean; title: string; detail?: string }[] {
  if (item.type === 'subAgentActivity')
    return [{ threadId: item.agentThreadId, spawned: item.kind === 'started', title: nameOf(item.agentPath) }];
  if (item.type !== 'collabAgentToolCall') return [];
  const about = { title: oneLine(item.prompt ?? 'Subagent', MAX_NAME_CHARS), detail: item.prompt ?? undefined };
  const spawned = item.tool === 'spawnAgent' && item.status === 'completed';
  return item.receiverThreadIds.map((threadId) => ({ threadId, spawned, ...about }));
}

export class Subagent extends CodexThread {
  readonly task: NewTask;
  readonly #parent: CodexThread;
  readonly #tally: Tally;
  /** This is set while the subagent's task runs, which can be before the id of its turn is known. */
  #run?: { turnId?: string; report?: string; stopping?: boolean };

  constructor(out: Output, id: string, { parent, ...about }: Origin, tally: Tally) {
    super(out, id, idOf(id));
    this.task = { ...about, id: idOf(id), kind: 'subagent', parentId: parent.transcript.taskId };
    this.#parent = parent;
    this.#tally = tally;
  }

  begin(): void {
    if (this.#run) return;
    this.#run = {};
    this.out.to.emit({ type: 'task.started', task: this.task });
  }

  stop(): void {
    if (!this.#run) return;
    this.#run.stopping = true;
    const { turnId } = this.#run;
    if (turnId) this.out.to.perform({ type: 'interrupt', threadId: this.id, turnId });
  }

  closed(): void {
    this.turnCompleted({ id: '', status: 'interrupted', error: null });
  }

  /** This does nothing, because Codex accepts no input for a subagent and so cannot wake one. */
  taskEnding(): void {}

  beforeOutput(): void {}

  protected turnStarted({ id }: Turn): void {
    this.begin();
    this.#run = { ...this.#run, turnId: id };
    if (this.#run.stopping) this.stop();
  }

  protected turnCompleted({ status: native, error }: Turn): void {
    if (!this.#run) return;
    const { report, stopping } = this.#run;
    this.#run = undefined;
    const status = native === 'interrupted' ? 'stopped' : native === 'failed' ? 'failed' : 'completed';
    const summary = status === 'failed' ? failureOf(error).message : report;
    const { id, title: name } = this.task;
    this.shells.turnEnded(status === 'completed');
    this.transcript.turnEnded(status === 'completed');
    if (status !== 'stopped' && !stopping)
      this.#parent.taskEnding({ id, name, kind: 'subagent', status, result: summary ?? '' });
    this.out.to.emit({ type: 'task.ended', id, status, summary });
  }

  protected retrying(error: TurnError): void {
    this.#progress(`Retrying: ${retryOf(error).reason}`);
  }

  protected used({ total, last }: TokenUsage, stepEnded: boolean): void {
    if (!stepEnded || !this.#run?.turnId) return;
    this.#tally.add(this.#run.turnId, total, last);
    if (!this.#run.stopping) this.shells.stepEnded(this.step);
  }

  protected noteItem(item: ThreadItem, completed: boolean): void {
    if (item.type === 'userMessage' && completed) this.transcript.addUser(textOf(item));
    if (item.type === 'agentMessage' && completed && this.#run) this.#run.report = item.text;
    if (!completed && (item.type === 'commandExecution' || item.type === 'fileChange' || item.type === 'webSearch')) {
      this.#progress(viewOf(item, this.out.to).title);
    }
  }

  #progress(progress: string): void {
    this.out.to.emit({ type: 'task.progress', id: this.task.id, progress });
  }
}
