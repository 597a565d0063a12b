import { Lexer, type Token, walkTokens } from 'marked';
import { isAfterEnd } from '../../client/after-end.ts';
import type { History } from '../../client/history.ts';
import { detailLines } from '../../protocol/decisions.ts';
import type { Item, ItemOf, Task, Thread, TurnRecord } from '../../protocol/records.ts';
import { hasTranscript } from '../../protocol/task-kinds.ts';
import { backticksAround } from '../../protocol/text.ts';
import { leadOf } from '../../protocol/tool-label.ts';
import { clean, oneLine } from '../text/clean.ts';
import { dollars, dotted, elapsed } from '../text/format.ts';

export async function* asMarkdown(thread: Thread, history: History): AsyncGenerator<string> {
  async function* taskSection(listed: Task) {
    const task = await history.wholeTask(listed);
    yield blocks(`### Task: ${code(task.title)}`, dotted(task.kind, task.status, elapsed(task)), fenced(task.detail));
    if (hasTranscript(task.kind))
      for await (const item of history.wholeItems({ taskId: task.id })) yield itemText(item);
    yield blocks(fenced(task.output), task.summary && `**Result**\n\n${quote(task.summary)}`);
  }

  const about = dotted(code(thread.agent), code(thread.cwd), `thread ${thread.id}`, isoTime(thread.createdAt));
  yield blocks(`# ${plain(thread.title)}`, about);
  let number = 0;
  for await (const turn of history.turns()) {
    yield turnHeading(turn, ++number);
    const later: Item[] = [];
    for await (const item of history.wholeItems({ turnId: turn.id }, turn)) {
      if (isAfterEnd(turn, item)) later.push(item);
      else yield itemText(item);
    }
    if (turn.failure) yield blocks(quote(`**Error:** ${turn.failure.message}`));
    for (const task of turn.tasks) yield* taskSection(task);
    yield* later.map(itemText);
  }
  for (const task of thread.tasks) if (!task.turnId) yield* taskSection(task);
  if (thread.queue.length) yield blocks('## Queued messages');
  for (const { state, text } of thread.queue) yield blocks(`**User** (${state})`, quote(text));
}

function turnHeading(turn: TurnRecord, number: number): string {
  const { origin, cause, status, usage } = turn;
  const woken = origin === 'agent' ? `: continued by itself${cause ? ` (${plain(cause.text)})` : ''}` : '';
  const about = dotted(isoTime(turn.startedAt), status, elapsed(turn), usage?.costUsd && dollars(usage.costUsd));
  return blocks(`## Turn ${number}${woken}`, about);
}

function itemText(item: Item): string {
  switch (item.kind) {
    case 'user':
      return blocks('**User**', quote(item.text), ...item.attachments.map(({ name }) => `Attached: ${code(name)}`));
    case 'text':
      return blocks(withFenceClosed(inert(item.text)));
    case 'reasoning':
      return item.text ? blocks('**Reasoning**', quote(item.text)) : '';
    case 'notice':
      return blocks(quote(`**${item.level}:** ${item.text}`));
    case 'plan': {
      const entries = item.entries?.map(({ status, text }) => `- [${status === 'done' ? 'x' : ' '}] ${plain(text)}`);
      return blocks('**Plan**', quote(item.text ?? ''), entries?.join('\n'));
    }
    case 'tool': {
      const { decision } = item;
      const outcome = outcomeOf(item);
      return blocks(
        `**Tool** ${[leadOf(item), item.title].filter(Boolean).map(code).join(' ')}${outcome && ` (${outcome})`}`,
        decision && quote(detailLines(decision, 'The user').map(plain).join('\n\n')),
        item.input !== item.title && fenced(item.input),
        ...(item.diffs ?? []).map(({ path, patch }) => fenced(`--- ${path}\n+++ ${path}\n${patch}`, 'diff')),
        fenced(item.output),
        ...(item.images ?? []).map(({ name }) => `Image: ${code(name)}`),
      );
    }
  }
}

function outcomeOf({ status, exitCode, decision }: ItemOf<'tool'>): string {
  const decided = decision && `${decision.outcome} by the user`;
  if (decided && decision.outcome === 'denied') return decided;
  return dotted(decided, status !== 'completed' && status, exitCode && `exit ${exitCode}`);
}

function blocks(...parts: (string | false | undefined)[]): string {
  return parts.map((part) => (part ? `${part}\n\n` : '')).join('');
}

function quote(text: string): string {
  return text && `> ${inert(text).replaceAll('\n', '\n> ')}`;
}

function plain(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>]/g, '\\$&');
}

/** Turns blocks with HTML or images into code, because they could hide text or send it to a server. */
function inert(text: string): string {
  const markdown = clean(text).trimEnd();
  if (!/<|!\[/.test(markdown)) return markdown;
  const shown = Lexer.lex(markdown).map((block) => (hasHtmlOrImage(block) ? `\n${fenced(block.raw)}\n` : block.raw));
  return shown.join('').trimEnd();
}

function hasHtmlOrImage(block: Token): boolean {
  let found = false;
  void walkTokens([block], ({ type }) => {
    found ||= type === 'html' || type === 'image';
  });
  return found;
}

function code(text: string): string {
  const line = oneLine(text);
  const [ticks, pad] = [backticksAround(line, 1), line.includes('`') ? ' ' : ''];
  return line && ticks + pad + line + pad + ticks;
}

function fenced(text = '', language = ''): string {
  const body = clean(text).trimEnd();
  const fence = backticksAround(body, 3);
  return body && `${fence}${language}\n${body}\n${fence}`;
}

/** A reply that was stopped inside a code block must not turn the rest of the thread into code. */
function withFenceClosed(text: string): string {
  let open = '';
  for (const [, mark = '', rest = ''] of text.matchAll(/^ {0,3}(`{3,}|~{3,})([^`\n]*)$/gm)) {
    if (!open) open = mark;
    else if (mark.startsWith(open) && !rest.trim()) open = '';
  }
  return open ? `${text}\n${open}` : text;
}

function isoTime(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+/, '');
}
