// Keeps long fields within their bounds.

import type { Put } from './changes.ts';
import { LIMITS } from './limits.ts';
import type { Diff, Item, Task } from './records.ts';
import { firstChars, lastChars } from './text.ts';

const most = LIMITS.previewChars;
const NOTE_CHARS = 40;

/** A record as pages and live frames carry it: the same object, unless something had to be cut. */
export function preview(put: Put): Put {
  if (put.kind === 'item') return withRecord(put, previewItem(put.record));
  return put.kind === 'task' ? withRecord(put, previewTask(put.record)) : put;
}

export function previewItem(item: Item): Item {
  if (item.kind !== 'tool') return item;
  const { input, output, diffs } = item;
  const patchChars = diffs?.reduce((sum, diff) => sum + diff.patch.length, 0) ?? 0;
  if (!isLong(input) && !isLong(output) && patchChars <= most) return item;
  // A command's verdict is at its end; a file's or a search's best part is at its start.
  const keepEnd = item.category === 'command' || item.status === 'running';
  return {
    ...item,
    input: input && firstChars(input, most),
    output: output && (keepEnd ? lastChars : firstChars)(output, most),
    diffs: diffs?.map((diff) => (patchChars > most ? cutPatch(diff, most / diffs.length) : diff)),
    clipped: true,
  };
}

export function previewTask(task: Task): Task {
  const { detail, output, summary } = task;
  if (![detail, output, summary].some(isLong)) return task;
  return {
    ...task,
    detail: detail && firstChars(detail, most),
    output: output && lastChars(output, most),
    summary: summary && firstChars(summary, most),
    clipped: true,
  };
}

/** Output as it is stored: past the limit, its start and its end. */
export function boundedOutput(text: string): string {
  if (text.length <= LIMITS.outputChars) return text;
  // With its note it is within the limit, so that it is not cut a second time.
  const half = (LIMITS.outputChars - NOTE_CHARS) / 2;
  const [start, end] = [firstChars(text, half), lastChars(text, half)];
  return `${start}\n[${text.length - start.length - end.length} characters left out]\n${end}`;
}

function isLong(text: string | undefined): boolean {
  return text !== undefined && text.length > most;
}

function cutPatch(diff: Diff, chars: number): Diff {
  return diff.patch.length <= chars
    ? diff
    : { ...diff, patch: diff.patch.slice(0, diff.patch.lastIndexOf('\n', chars) + 1) };
}

function withRecord<Kind extends Put>(put: Kind, record: Kind['record']): Kind {
  return record === put.record ? put : { ...put, record };
}
