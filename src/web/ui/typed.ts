// What a user has typed in a card or a dialog and not yet sent. It outlives the card, the page and the tab.
import { readStored, Stored, storedKeys, writeStored } from './storage.ts';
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
  const keys = storedKeys().filter((key) => key.startsWith(PREFIX));
  if (keys.length < MAX_ENTRIES) return;
  const typedAt = (key: string) => readStored<Entry>(key)?.typedAt ?? 0;
  const oldest = keys.reduce((one, other) => (typedAt(other) < typedAt(one) ? other : one));
  writeStored(oldest, undefined);
}

/**
 * Like `useState`, for a JSON value that is kept under `key` until `forgetTyped`. The key names the form and what it
 * is about, such as `commit.${threadId}`. The value is `initial` while it has not been changed.
 */
export function useTyped<Value>(key: string, initial: Value): [Value, (value: Value) => void] {
  const entry = entryOf(key);
  const kept = useStore(entry);
  function set(value: Value): void {
    if (JSON.stringify(value) === JSON.stringify(initial)) return forgetTyped(key);
    if (!entry.getState()) dropOldest();
    entry.set({ value, typedAt: Date.now() });
  }
  return [kept ? (kept.value as Value) : initial, set];
}

/** Call it once the text has arrived, or the user has discarded it. */
export function forgetTyped(key: string): void {
  entryOf(key).set(undefined);
}
