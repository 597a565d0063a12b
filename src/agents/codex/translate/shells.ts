// Tracks the commands of one Codex thread. Codex does not report that it leaves a command running, so a command becomes
// a task when it outlives the model step that started it.

import type { TaskEnd } from '../../../protocol/events.ts';
import { lastChars } from '../../../protocol/text.ts';
import type { CommandItem, Delta } from '../wire.ts';
import type { Output } from './output.ts';
import type { OpenTool, Transcript } from './transcript.ts';
import type { EndedTask } from './wakes.ts';

const MAX_TAIL_CHARS = 8000;

interface Shell {
  tool: OpenTool;
  /** The tail of the command's output, which becomes the first output of its task. */
  output: string;
  taskId?: string;
  stopped?: boolean;
  /** The step at whose end the command had already exited, although Codex had not yet reported that. */
  goneAtStep?: number;
}

export class Shells {
  readonly #out: Output;
  readonly #threadId: string;
  readonly #transcript: Transcript;
  readonly #beforeEnd?: (task: EndedTask, step?: number) => void;
  readonly #shells = new Map<string, Shell>();

  constructor(
    out: Output,
    threadId: string,
    transcript: Transcript,
    beforeEnd?: (task: EndedTask, step?: number) => void,
  ) {
    this.#out = out;
    this.#threadId = threadId;
    this.#transcript = transcript;
    this.#beforeEnd = beforeEnd;
  }

  start(item: CommandItem): void {
    if (!this.#shells.has(item.id)) this.#shells.set(item.id, { tool: this.#transcript.startTool(item), output: '' });
  }

  append({ itemId, delta: text }: Delta): void {
    const shell = this.#shells.get(itemId);
    if (shell?.taskId) this.#out.to.emit({ type: 'task.appended', id: shell.taskId, text });
    else if (shell) {
      shell.output = lastChars(shell.output + text, MAX_TAIL_CHARS);
      this.#out.to.emit({ type: 'item.appended', id: shell.tool.id, text });
    }
  }

  finish(item: CommandItem): void {
    const shell = this.#shells.get(item.id);
    this.#shells.delete(item.id);
    const { view } = this.#transcript.finishTool(item, shell?.stopped ? 'cancelled' : undefined);
    if (!shell?.taskId) return;
    const { taskId: id, stopped } = shell;
    const status: TaskEnd = stopped ? 'stopped' : item.status === 'completed' ? 'completed' : 'failed';
    const summary = stopped || item.exitCode === null ? undefined : `Exit code ${item.exitCode}`;
    if (status !== 'stopped') {
      const result = [summary, lastChars(view.output ?? '', MAX_TAIL_CHARS)].filter(Boolean).join('\n');
      this.#beforeEnd?.(
        { id, name: `\`${view.title}\``, kind: 'background command', status, result },
        shell.goneAtStep,
      );
    }
    this.#out.to.emit({ type: 'task.ended', id, status, summary, output: view.output });
  }

  /** Asks Codex which commands still run, because a command's end can be reported just after its step has ended. */
  stepEnded(step: number): void {
    const open = [...this.#shells];
    if (!open.length) return;
    this.#askWhatRuns((alive) => {
      for (const [itemId, shell] of open) {
        if (!alive.has(itemId)) shell.goneAtStep ??= step;
        else if (this.#shells.has(itemId)) this.#promote(shell);
      }
      return [];
    });
  }

  turnEnded(completed: boolean): void {
    const foreground = [...this.#shells.values()].filter(({ taskId }) => !taskId);
    if (completed) {
      for (const shell of foreground) if (shell.goneAtStep === undefined) this.#promote(shell);
      return;
    }
    // An interrupt leaves foreground commands running, so they are ended, including any that has no item yet.
    for (const shell of foreground) shell.stopped = true;
    this.#askWhatRuns((alive) =>
      [...alive].filter((itemId) => !this.#shells.has(itemId) || this.#shells.get(itemId)?.stopped),
    );
  }

  stop(taskId: string): void {
    const [itemId, shell] = [...this.#shells].find(([, candidate]) => candidate.taskId === taskId) ?? [];
    if (!itemId || !shell) return;
    shell.stopped = true;
    this.#askWhatRuns((alive) => {
      if (!alive.has(itemId)) this.#out.to.emit({ type: 'task.ended', id: taskId, status: 'stopped' });
      return [itemId];
    });
  }

  #promote(shell: Shell): void {
    if (shell.taskId || shell.stopped) return;
    const { emit } = this.#out.to;
    const { id: itemId, view } = shell.tool;
    const id = this.#out.freshId();
    shell.taskId = id;
    shell.goneAtStep = undefined;
    const parentId = this.#transcript.taskId;
    emit({
      type: 'task.started',
      task: { id, kind: 'shell', title: view.title, detail: view.input, itemId, parentId },
    });
    if (shell.output) emit({ type: 'task.appended', id, text: shell.output });
    emit({ type: 'item.updated', id: itemId, patch: { status: 'completed' } });
  }

  #askWhatRuns(selectToEnd: (alive: Set<string>) => string[]): void {
    this.#out.to.perform({ type: 'terminals', threadId: this.#threadId, selectToEnd });
  }
}
