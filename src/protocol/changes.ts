// The changes to a thread's records. The thread rules produce them, the store writes them and clients apply them.

import { LIMITS } from './limits.ts';
import type { Item, Message, RecordKind, Records, Task, ThreadSummary } from './records.ts';
import { lastChars } from './text.ts';

export type Put = { [Kind in RecordKind]: { type: 'put'; kind: Kind; record: Records[Kind] } }[RecordKind];
export type Append = { type: 'append'; kind: 'item' | 'task'; id: string; taskId?: string; text: string };
export type Remove = { type: 'remove'; kind: 'item'; id: string; taskId?: string };
export type Change = Put | Append | Remove;

/** Whether the record can still change, and so belongs to the thread's working state. */
export function isOpen({ kind, record }: Put): boolean {
  if (kind === 'message') return record.state !== 'delivered' && record.state !== 'withdrawn';
  return record.status === 'running' || record.status === 'open';
}

/** Whether the message still needs the user's permission, or was refused it. */
export function lacksConsent({ hold }: Message): boolean {
  return hold === 'consent' || hold === 'denied';
}

/** Whether resuming the queue lets the message run. */
export function isResumable(message: Message): boolean {
  return message.state === 'held' && !lacksConsent(message);
}

/** Appends streamed text to a record. Prose and plans keep all their text, while live output keeps only its end. */
export function appended<Target extends Item | Task>(record: Target, text: string): Target {
  if (isProse(record) || record.kind === 'plan') return { ...record, text: (record.text ?? '') + text };
  const output = 'output' in record ? record.output : undefined;
  return { ...record, output: lastChars((output ?? '') + text, LIMITS.previewChars) };
}

export function isProse(record: Item | Task): record is Extract<Item, { kind: 'text' | 'reasoning' }> {
  return record.kind === 'text' || record.kind === 'reasoning';
}

/** Replaces the record with the same id, or adds it where `order` puts it. */
export function upserted<Entry extends { id: string; seq: number }>(
  list: readonly Entry[],
  record: Entry,
  order: (entry: Entry) => number = (entry) => entry.seq,
): Entry[] {
  const rest = list.filter((entry) => entry.id !== record.id);
  rest.splice(rest.findLastIndex((entry) => order(entry) <= order(record)) + 1, 0, record);
  return rest;
}

export function without<Entry extends { id: string }>(list: readonly Entry[], id: string): Entry[] {
  return list.filter((entry) => entry.id !== id);
}

/** Sorts threads newest first. Ties are broken by id, in the same way as in the store. */
export function byRecency(a: { id: string; updatedAt: number }, b: typeof a): number {
  return b.updatedAt - a.updatedAt || (a.id < b.id ? 1 : -1);
}

/** Whether the thread's check will go on by itself. */
export function isChecking({ check }: Pick<ThreadSummary, 'check'>): boolean {
  return check?.state === 'working' || check?.state === 'checking';
}
