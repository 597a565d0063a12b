// Formats each kind of record as coloured lines for a terminal. These functions print nothing themselves.

import { totalsOf } from '../../client/review.ts';
import { detailLines } from '../../protocol/decisions.ts';
import type { Diff, ItemOf, Task, ThreadSummary, TurnRecord } from '../../protocol/records.ts';
import { hasTranscript } from '../../protocol/task-kinds.ts';
import { leadOf } from '../../protocol/tool-label.ts';
import { markdownRows } from '../terminal/markdown.ts';
import { clean, oneLine } from '../text/clean.ts';
import { clockTime, counted, dollars, dotted, elapsed, excerpt, shortId, shownPlace, tokens } from '../text/format.ts';
import { paint } from '../text/output.ts';
import { fitted, wrapped } from '../text/width.ts';
import { patchLines } from './changes.ts';
import { STATUS_PAINT } from './paints.ts';

export interface Layout {
  /** This is infinite if the output is not a terminal. */
  columns: number;
  /** Shows everything without shortening it. */
  verbose: boolean;
}

const OUTPUT_LINES = 4;
const DIFF_LINES = 24;
const SUMMARY_LINES = 6;
const BAR = paint.dim('  │ ');

export function headerLines(thread: ThreadSummary): string[] {
  const { model, effort, mode } = { ...thread.resolved, ...thread.settings };
  const chosen = [model, effort, mode].filter((setting) => setting !== 'default');
  const about = dotted(thread.agent, ...chosen, shownPlace(thread));
  return [`${paint.bold(`Thread ${shortId(thread.id)}`)}  ${paint.dim(oneLine(about))}`];
}

export function userLines({ text, attachments }: ItemOf<'user'>, { columns }: Layout): string[] {
  const files = attachments.map(({ name }) => paint.dim(`attached: ${oneLine(name)}`));
  const rows = text ? markdownRows(clean(text), columns - 2).map(paint.bold) : [];
  return [...rows, ...files].map((row, index) => `${index ? ' ' : paint.blue('❯')} ${row}`);
}

export function toolTitle(item: ItemOf<'tool'>): string {
  const [lead, title] = [excerpt(leadOf(item)), excerpt(item.title, 300)];
  return lead ? `${paint.bold(lead)} ${title}`.trimEnd() : paint.bold(title);
}

export function toolLines(item: ItemOf<'tool'>, layout: Layout, withDiffs = true): string[] {
  const { status, exitCode, diffs = [], category, clipped, decision } = item;
  const decided = quoted(
    (decision ? detailLines(decision) : []).flatMap((line) => wrapped(oneLine(line), layout.columns - 4)),
    layout,
  );
  // Agents report a denied call as failed, and its output only repeats the reason, so it gets a short form.
  if (decision?.outcome === 'denied' && !layout.verbose)
    return [`${paint.yellow('■')} ${toolTitle(item)}  ${paint.yellow('you denied')}`, ...decided];
  const isSlow = (item.endedAt ?? Date.now()) - item.startedAt >= 2000;
  const outcome = exitCode ? `exit ${exitCode}` : status !== 'completed' && status;
  const remarks = dotted(
    diffs.length > 0 && diffStat(diffs),
    decision && `you ${decision.outcome}`,
    outcome,
    isSlow && elapsed(item),
  );
  const mark = STATUS_PAINT[status](status === 'failed' ? '✗' : '●');
  const lines = [`${mark} ${toolTitle(item)}${remarks && `  ${paint.dim(remarks)}`}`, ...decided];
  if ((layout.verbose || category === 'delegation') && item.input && item.input !== item.title)
    lines.push(...quoted(abridged(outputLines(item.input), OUTPUT_LINES, 'start', layout, clipped), layout));
  const isWorthShowing =
    status === 'failed' || (!diffs.length && (category === 'command' || (category === 'other' && !decision)));
  if (isWorthShowing || layout.verbose) {
    const isReason = status === 'failed' && category !== 'command';
    const output = outputLines(item.output ?? '')
      .flatMap((line) => (isReason ? wrapped(line, layout.columns - 4) : line))
      .map(paint.dim);
    lines.push(
      ...quoted(abridged(output, OUTPUT_LINES, category === 'command' ? 'end' : 'start', layout, clipped), layout),
    );
  }
  if (status === 'completed' && withDiffs)
    lines.push(...quoted(abridged(diffLines(diffs, clean), DIFF_LINES, 'start', layout, clipped), layout));
  for (const { name } of item.images ?? []) lines.push(BAR + paint.dim(`image: ${oneLine(name)}`));
  if (layout.verbose && clipped) lines.push(BAR + paint.dim('… cut short; `afterturn export` has all of it'));
  return lines;
}

function diffStat(diffs: Diff[]): string {
  const { added, removed } = totalsOf(diffs);
  return `+${added} -${removed}`;
}

export function diffLines(diffs: Diff[], safe: (text: string) => string, withPaths = diffs.length > 1): string[] {
  return diffs.flatMap(({ path, change, patch }) => [
    ...(withPaths ? [paint.bold(`${change} ${safe(path).replaceAll('\n', '\\n')}`)] : []),
    ...patchLines(patch, safe),
  ]);
}

export type PlanEntries = NonNullable<ItemOf<'plan'>['entries']>;

/** Formats only the entries that differ from `previous`, because agents resend the whole list for each change. */
export function planLines(
  { text, entries = [] }: ItemOf<'plan'>,
  previous: PlanEntries,
  { columns }: Layout,
): string[] {
  const marks = { done: paint.green('[x]'), active: paint.cyan('[>]'), pending: '[ ]' };
  const lineOf = (entry: PlanEntries[number]) => `  ${marks[entry.status]} ${oneLine(entry.text)}`;
  const [printedLines, texts] = [new Set(previous.map(lineOf)), new Set(entries.map((entry) => entry.text))];
  const done = entries.filter(({ status }) => status === 'done').length;
  const dropped = entries.length ? previous.filter((entry) => entry.status !== 'done' && !texts.has(entry.text)) : [];
  return [
    `${paint.cyan('●')} ${paint.bold('Plan')}${done ? paint.dim(`  ${done} of ${entries.length} done`) : ''}`,
    ...markdownRows(clean(text ?? ''), columns - 4).map((row) => BAR + row),
    ...dropped.map((entry) => paint.dim(`  [-] ${oneLine(entry.text)} (dropped)`)),
    ...entries.map(lineOf).filter((line) => !printedLines.has(line)),
  ];
}

export function noticeLines({ level, text }: ItemOf<'notice'>, { columns }: Layout): string[] {
  const colour = { info: paint.dim, warning: paint.yellow, error: paint.red }[level];
  const mark = level === 'info' ? '·' : '!';
  return markdownRows(clean(text), columns - 2).map((row, index) => colour(`${index ? ' ' : mark} ${row}`));
}

export function continuationLine({ cause }: TurnRecord): string {
  return paint.magenta(`↻ ${paint.bold('Continued by itself')}${cause ? `: ${excerpt(cause.text, 200)}` : ''}`);
}

/** Formats a cause that became known only after its turn had begun. */
export function causeLine({ cause }: TurnRecord): string {
  return paint.magenta(`↻ Woken because ${excerpt(cause?.text ?? '', 200)}`);
}

export function turnEndLines(turn: TurnRecord): string[] {
  const { status, usage, failure, changes } = turn;
  const read = usage && usage.inputTokens + usage.cacheReadTokens + usage.cacheWriteTokens;
  const figures = dotted(
    elapsed(turn),
    read && `${tokens(read)} in, ${tokens(usage.outputTokens)} out`,
    usage?.costUsd && dollars(usage.costUsd),
    changes?.files && `${counted(changes.files, 'file')} changed`,
    changes?.gap && { late: 'late snapshot', missed: 'no snapshot', moved: 'HEAD moved' }[changes.gap.kind],
  );
  if (status === 'completed') return [paint.dim(`✓ Turn done · ${figures}`)];
  const verdict = status === 'cancelled' ? paint.yellow('■ Turn stopped') : paint.red(`✗ Turn ${status}`);
  const resets = failure?.resetsAt ? ` It resets at ${clockTime(failure.resetsAt)}.` : '';
  return [
    `${verdict}${paint.dim(` · ${figures}`)}`,
    ...(failure ? [paint.red(`  ${oneLine(failure.message)}${resets}`)] : []),
  ];
}

export function taskStartLine(task: Task): string {
  const link = task.threadId ? paint.dim(`  afterturn watch ${shortId(task.threadId)}`) : '';
  return `${paint.magenta('◇')} ${paint.bold(`Started ${task.kind}`)} ${excerpt(task.title, 200)}${link}`;
}

export function taskEndLines(task: Task, layout: Layout): string[] {
  const kind = task.kind.charAt(0).toUpperCase() + task.kind.slice(1);
  const title = `${paint.bold(`${kind} ${task.status}`)} ${excerpt(task.title, 200)}  ${paint.dim(elapsed(task))}`;
  const output = hasTranscript(task.kind) ? [] : outputLines(task.output ?? '').map(paint.dim);
  const body = output.length
    ? abridged(output, OUTPUT_LINES, 'end', layout, task.clipped)
    : abridged(
        markdownRows(clean(task.summary ?? ''), layout.columns - 4),
        SUMMARY_LINES,
        'start',
        layout,
        task.clipped,
      );
  return [`${STATUS_PAINT[task.status]('◆')} ${title}`, ...quoted(body, layout)];
}

/** Splits output into lines. Where a progress bar redrew a line with a carriage return, only its last state is kept. */
export function outputLines(output: string): string[] {
  const lines = output.split(/\r*\n/).map((line) => line.trimEnd());
  const text = clean(lines.map((line) => line.slice(line.lastIndexOf('\r') + 1)).join('\n')).trimEnd();
  return text ? text.replace(/^\n+/, '').split('\n') : [];
}

/** Shortens a list of lines. For a clipped record, the number of omitted lines is unknown and is not shown. */
function abridged(lines: string[], max: number, keep: 'start' | 'end', { verbose }: Layout, clipped = false): string[] {
  if (verbose || lines.length <= max + 1) return lines;
  const leftOut = keep === 'end' ? 'earlier lines' : 'more lines';
  const gap = paint.dim(clipped ? `… ${leftOut}` : `… ${lines.length - max} ${leftOut}`);
  return keep === 'end' ? [gap, ...lines.slice(-max)] : [...lines.slice(0, max), gap];
}

function quoted(lines: string[], { columns, verbose }: Layout): string[] {
  const max = Math.min(columns, 300);
  return lines.map((line) => (verbose ? BAR + line : fitted(BAR + line.replaceAll('\t', '  '), max)));
}
