// Shortens the long fields of items and tasks to their limits.

import type { Put } from './changes.ts';
import { LIMITS } from './limits.ts';
import type { Diff, Item, Task } from './records.ts';
import { firstChars, lastChars } from './text.ts';

const maxChars = LIMITS.previewChars;
const NOTE_CHARS = 40;

/** Shortens a record for pages and live frames. It returns the same object if nothing had to be cut. */
export function preview(put: Put): Put {
  if (put.kind === 'item') return withRecord(put, previewItem(put.record));
  return put.kind === 'task' ? withRecord(put, previewTask(put.record)) : put;
}

export function previewItem(item: Item): Item {
  if (item.kind !== 'tool') return item;
  const { input, output, diffs } = item;
  const patchChars = diffs?.reduce((sum, diff) => sum + diff.patch.length, 0) ?? 0;
  if (!isLong(input) && !isLong(output) && patchChars <= maxChars) return item;
  // A command's result is at the end of its output. For a file or a search, the start is the more useful part.
  const keepEnd = item.category === 'command' || item.status === 'running';
  return {
    ...item,
    input: input && firstChars(input, maxChars),
    output: output && (keepEnd ? lastChars : firstChars)(output, maxChars),
    diffs: diffs?.map((diff) => (patchChars > maxChars ? cutPatch(diff, maxChars / diffs.length) : diff)),
    clipped: true,
  };
}

export function previewTask(task: Task): Task {
  const { detail, output, summary } = task;
  if (![detail, output, summary].some(isLong)) return task;
  return {
    ...task,
    detail: detail && firstChars(detail, maxChars),
    output: output && lastChars(output, maxChars),
    summary: summary && firstChars(summary, maxChars),
    clipped: true,
  };
}

/** Shortens output for storage. If it is over the limit, only its start and its end are kept. */
export function boundedOutput(text: string): string {
  if (text.length <= LIMITS.outputChars) return text;
  // Room is left for the note, so that the result is within the limit and is never cut a second time.
  const half = (LIMITS.outputChars - NOTE_CHARS) / 2;
  const [start, end] = [firstChars(text, half), lastChars(text, half)];
  return `${start}\n[${text.length - start.length - end.length} characters left out]\n${end}`;
}

function isLong(text: string | undefined): boolean {
  return text !== undefined && text.length > maxChars;
}

function cutPatch(diff: Diff, chars: number): Diff {
  return diff.patch.length <= chars
    ? diff
    : { ...diff, patch: diff.patch.slice(0, diff.patch.lastIndexOf('\n', chars) + 1) };
}

function withRecord<Kind extends Put>(put: Kind, record: Kind['record']): Kind {
  return record === put.record ? put : { ...put, record };
}
