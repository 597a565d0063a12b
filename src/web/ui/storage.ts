import { t } from '../language/text.ts';
import { Store } from './store.ts';
import { toast } from './Toasts.tsx';

const PREFIX = 'afterturn.';

export function readStored<Value>(key: string): Value | undefined {
  return JSON.parse(localStorage.getItem(PREFIX + key) ?? 'null') ?? undefined;
}

export function writeStored(key: string, value: unknown): void {
  if (value === undefined) return localStorage.removeItem(PREFIX + key);
  try {
    localStorage.setItem(PREFIX + key, JSON.stringify(value));
  } catch {
    toast(t("This browser's storage is full, so unsent text will not survive a reload."));
  }
}

export function storedKeys(): string[] {
  return Object.keys(localStorage).flatMap((key) => (key.startsWith(PREFIX) ? [key.slice(PREFIX.length)] : []));
}

export function onStoredByOtherTab(listener: (key: string) => void): void {
  addEventListener('storage', ({ key }) => key?.startsWith(PREFIX) && listener(key.slice(PREFIX.length)));
}

/** A store that is saved in localStorage, so it survives reloads and is the same in every tab. */
export class Stored<Value> extends Store<Value> {
  readonly #key: string;
  readonly #fallback: Value;

  constructor(key: string, fallback: Value) {
    super(readStored<Value>(key) ?? fallback);
    this.#key = key;
    this.#fallback = fallback;
    onStoredByOtherTab((changed) => changed === key && super.set(readStored<Value>(key) ?? fallback));
  }

  override set(value: Value): void {
    writeStored(this.#key, value === this.#fallback ? undefined : value);
    super.set(value);
  }
}
