// Tells an agent about a conversation that it was not part of.

import { detailLines } from '../../protocol/decisions.ts';
import { withoutMentions } from '../../protocol/events.ts';
import type { Item, Task, TurnRecord } from '../../protocol/records.ts';
import { firstChars, lastChars } from '../../protocol/text.ts';
import type { RecordStore } from '../../store/record-store.ts';

/** About 8,000 tokens: enough to carry on, and little of any model's context. */
const MAX_CHARS = 32_000;
const MAX_CHARS_PER_TEXT = 4000;
const MAX_TURNS = 60;
/** Every thread waits while items are read, and many say nothing here. Earlier turns give only their ends. */
const ITEMS = { ofAllTurns: 500, fewestOfOne: 10 };
const MAX_EDITS = 300;
const MAX_FILES = 100;
const GAP = '[Part of the conversation is left out here.]';
const TAG = 'earlier-conversation';

/** Of the turns before the one numbered `before`, or of all. Absent when there are none. */
export function handOverOf(records: RecordStore, threadId: string, before?: number): string | undefined {
  const { entries: turns, hasEarlier } = records.turns(threadId, MAX_TURNS, before);
  if (!turns.length) return undefined;
  const opening = records.opening(threadId);
  const files = changedFiles(records.lastEdits(threadId, turns, MAX_EDITS));

  // The first request is usually the goal, so it is kept when the middle is not.
  const first = opening ? lineOf(opening) : [];
  const kept: string[] = [];
  let room = MAX_CHARS - files.length - first.join('').length;
  for (const part of newestFirst(records, threadId, turns, opening)) {
    room -= part.length + 2;
    if (room < 0) break;
    kept.unshift(part);
  }
  const gap = (hasEarlier || room < 0) && kept[0] !== GAP ? [GAP] : [];

  const preface =
    'You are taking over a conversation in this folder. This is a record of it, not a new request; the new message follows it.';
  const body = [preface, ...first, ...gap, ...kept, files].filter(Boolean).join('\n\n');
  // The record must neither close the tag nor mention a file, which agents read in without asking.
  const quoted = withoutMentions(body.replaceAll(`</${TAG}`, `<\\/${TAG}`));
  return `<${TAG}>\n${quoted}\n</${TAG}>`;
}

function* newestFirst(records: RecordStore, threadId: string, turns: TurnRecord[], opening?: Item): Generator<string> {
  const told = (item?: Item) => (item && item.id !== opening?.id ? lineOf(item) : []);
  let unread = ITEMS.ofAllTurns;
  for (const { id: turnId, status, cause } of turns.toReversed()) {
    const count = Math.max(unread >> 1, ITEMS.fewestOfOne);
    const { entries, hasEarlier } = records.items(threadId, { turnId }, { count });
    unread -= entries.length;
    if (status !== 'completed') yield `[That turn ended as ${status}.]`;
    yield* entries.flatMap(told).reverse();
    if (hasEarlier) yield* [GAP, ...told(records.firstItem(threadId, turnId))];
    // The agent may not have come to speak of what woke it, as at a usage limit.
    for (const id of cause?.taskIds ?? []) yield* reportOf(records.find(threadId, 'task', id));
  }
}

function lineOf(item: Item): string[] {
  if (item.kind === 'user') return [`User: ${shortened(item.text, MAX_CHARS_PER_TEXT)}`];
  if (item.kind === 'text') return [`Agent: ${shortened(item.text, MAX_CHARS_PER_TEXT)}`];
  if (item.kind === 'plan')
    return [
      `Plan: ${shortened(item.text ?? item.entries?.map(({ text, status }) => `${text} (${status})`).join('; ') ?? '', MAX_CHARS_PER_TEXT)}`,
    ];
  if (item.kind === 'reasoning' || item.kind === 'notice') return [];
  item.kind satisfies 'tool';
  if (item.decision) {
    const lines = [
      `User ${item.decision.outcome}: ${shortened(item.title, 200)}`,
      ...detailLines(item.decision, 'User'),
    ];
    return [shortened(lines.join('\n'), MAX_CHARS_PER_TEXT)];
  }
  return item.category === 'command' ? [`Ran (${item.status}): ${shortened(item.title, 200)}`] : [];
}

function reportOf(task?: Task): string[] {
  if (!task?.summary) return [];
  const { title, status, summary, trigger } = task;
  const report = `Task "${shortened(title, 200)}" (${status}): ${shortened(summary, MAX_CHARS_PER_TEXT)}`;
  if (!trigger || trigger.on === 'pull_request') return [report];
  // A wake's turn has no item with the text that it was woken with.
  const author = trigger.byAgent ? "The agent's note" : "The user's message";
  return [`${report}\n${author} for that moment: ${shortened(trigger.text, MAX_CHARS_PER_TEXT)}`];
}

function changedFiles(edits: Item[]): string {
  const diffs = edits.flatMap((item) => (item.kind === 'tool' && item.status === 'completed' && item.diffs) || []);
  const paths = [...new Set(diffs.map(({ path }) => shortened(path, 200)))].slice(-MAX_FILES);
  return paths.length ? `Files changed with edit tools:\n${paths.map((path) => `- ${path}`).join('\n')}` : '';
}

function shortened(text: string, most: number): string {
  return text.length <= most ? text : `${firstChars(text, most / 2)} […] ${lastChars(text, most / 2)}`;
}
