// Stores what the user has typed in a form and not yet sent. It survives closing the form, the page or the tab.
import { Stored, storedKeys } from './storage.ts';
import { useStore } from './store.ts';

interface Entry {
  value: unknown;
  typedAt: number;
}

const PREFIX = 'typed.';
const MAX_ENTRIES = 200;
const entries = new Map<string, Stored<Entry | undefined>>();

function entryOf(key: string): Stored<Entry | undefined> {
  const entry = entries.get(key) ?? new Stored<Entry | undefined>(PREFIX + key, undefined);
  entries.set(key, entry);
  return entry;
}

function dropOldest(): void {
  const keys = formDraftKeys('');
  if (keys.length < MAX_ENTRIES) return;
  const typedAt = (key: string) => entryOf(key).getState()?.typedAt ?? 0;
  clearFormDraft(keys.reduce((one, other) => (typedAt(other) < typedAt(one) ? other : one)));
}

export function formDraftKeys(prefix: string): string[] {
  return storedKeys().flatMap((key) => (key.startsWith(PREFIX + prefix) ? [key.slice(PREFIX.length)] : []));
}

export function readFormDraft<Value>(key: string): Value | undefined {
  return entryOf(key).getState()?.value as Value | undefined;
}

export function writeFormDraft(key: string, value: unknown): void {
  if (!entryOf(key).getState()) dropOldest();
  entryOf(key).set({ value, typedAt: Date.now() });
}

/**
 * Works like `useState` for a JSON value that is stored under `key` until `clearFormDraft` is called. The key names the
 * form and its subject, such as `commit.${threadId}`. The value is `initial` until it is changed.
 */
export function useFormDraft<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const kept = useStore(entryOf(key));
  const set = (value: Value) =>
    JSON.stringify(value) === JSON.stringify(initial) ? clearFormDraft(key) : writeFormDraft(key, value);
  return [kept ? (kept.value as Value) : initial, set];
}

export function clearFormDraftsOf(threadId: string): void {
  for (const key of formDraftKeys('')) if (key.includes(threadId)) clearFormDraft(key);
}

/** Call this once the daemon has received the text, or the user has discarded it. */
export function clearFormDraft(key: string): void {
  entryOf(key).set(undefined);
}
