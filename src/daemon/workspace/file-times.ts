// Records a file's change time when the agent reads it or starts an edit, which would hide a person's earlier change.
import path from 'node:path';
import type { Item, ItemOf, TurnRecord } from '../../protocol/records.ts';
import { keepGreenTask } from '../../thread/pull-request.ts';
import type { ThreadState } from '../../thread/state.ts';
import { rawPath } from '../../workspace/git.ts';
import { statsAt } from '../../workspace/shadow.ts';
import { type Sighting, START_LAG_MS } from './authors.ts';
import { writtenBy } from './command-writes.ts';
import { inCheckout, pathsWritten } from './tool-writes.ts';

const MAX_NOTED_TIMES = 1000;
const MAX_COMMAND_FILES = 50;
const PLAIN_PATH = /^[^\0\n]{1,200}$/;

/** Commands count only for "Keep it green", which publishes what they write. */
export function namesFile(item: Item, state: ThreadState): item is ItemOf<'tool'> {
  if (item.kind !== 'tool') return false;
  const writes = item.category === 'edit' || (item.category === 'command' && !!keepGreenTask(state));
  return item.category === 'read' || (writes && item.status === 'running');
}

function pathsOf(call: ItemOf<'tool'>, cwd: string): string[] {
  if (call.category !== 'command') return pathsWritten([call], cwd);
  const names = writtenBy(call.input ?? call.title).filter((name) => PLAIN_PATH.test(name));
  return names.slice(0, MAX_COMMAND_FILES).map((name) => path.resolve(cwd, name));
}

export class FileTimes {
  #noted: { file: string; time: number; seenAt: number }[] = [];

  note(call: ItemOf<'tool'>, { head, items }: ThreadState, turn: TurnRecord): void {
    const editing = items.filter((item) => item.kind === 'tool' && item.category === 'edit');
    for (const file of pathsOf(call, head.cwd)) {
      const time = Math.floor(statsAt(path.dirname(file), rawPath(path.basename(file)))?.ctimeMs ?? 0);
      // An edit that is under way may have written it already.
      const isUnclear = editing.some(({ startedAt }) => time >= startedAt - START_LAG_MS);
      if (time < turn.startedAt || isUnclear || this.#noted.length >= MAX_NOTED_TIMES) continue;
      if (!this.#noted.some((other) => other.file === file && other.time === time))
        this.#noted.push({ file, time, seenAt: Date.now() });
    }
  }

  between(start: number, end: number, root: string): Sighting[] {
    return this.#noted.flatMap(({ file: absolute, time, seenAt }) => {
      const file = inCheckout(root, absolute);
      return file !== undefined && time >= start && time <= end ? { file, from: time, to: time, seenAt } : [];
    });
  }

  forgetUpTo(end: number): void {
    this.#noted = this.#noted.filter(({ time }) => time > end);
  }
}
