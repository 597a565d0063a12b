// Keeps long fields within their bounds.
import type { Put } from './changes.ts';
import { LIMITS } from './limits.ts';
import type { Diff, Item, Task } from './records.ts';

const most = LIMITS.previewChars;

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
    input: input?.slice(0, most),
    output: keepEnd ? output?.slice(-most) : output?.slice(0, most),
    diffs: diffs?.map((diff) => (patchChars > most ? cutPatch(diff, most / diffs.length) : diff)),
    clipped: true,
  };
}

export function previewTask(task: Task): Task {
  const { detail, output, summary } = task;
  if (![detail, output, summary].some(isLong)) return task;
  return {
    ...task,
    detail: detail?.slice(0, most),
    output: output?.slice(-most),
    summary: summary?.slice(0, most),
    clipped: true,
  };
}

/** Output as it is stored: past the limit, its start and its end. */
export function boundedOutput(text: string): string {
  const leftOut = text.length - LIMITS.outputChars;
  if (leftOut <= 0) return text;
  const half = LIMITS.outputChars / 2;
  return `${text.slice(0, half)}\n[${leftOut} characters left out]\n${text.slice(-half)}`;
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
