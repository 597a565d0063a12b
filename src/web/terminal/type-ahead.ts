// Buffers the keys typed between opening the terminal and its first screen. They would otherwise go to the page.
import { isComposing } from '../commands/keys.ts';

const MAX_HOLD_MS = 30_000;
const MAX_HELD_CHARS = 65_536;
const SEQUENCES: Record<string, string> = {
  Enter: '\r',
  Backspace: '\x7f',
  Tab: '\t',
  Escape: '\x1b',
  ArrowUp: '\x1b[A',
  ArrowDown: '\x1b[B',
  ArrowRight: '\x1b[C',
  ArrowLeft: '\x1b[D',
};

let held = '';
let holding: AbortController | undefined;
/** The thread whose terminal the keys are for. Another thread's can connect meanwhile. */
let holder: unknown;

function hold(event: Event, keys?: string | null): void {
  if (!keys) return;
  event.preventDefault();
  event.stopPropagation();
  if (held.length < MAX_HELD_CHARS) held += keys;
}

function keysOf(event: KeyboardEvent): string | undefined {
  const { key, ctrlKey, metaKey, shiftKey } = event;
  if (metaKey || isComposing(event)) return undefined;
  if (!ctrlKey || event.getModifierState('AltGraph')) return [...key].length === 1 ? key : SEQUENCES[key];
  return !shiftKey && /^[a-z]$/.test(key) ? String.fromCharCode(key.charCodeAt(0) & 0x1f) : undefined;
}

/** Starts buffering keys, until `takeHeldKeys` is called or the user clicks outside the terminal. */
export function holdKeys(threadId: string): void {
  takeHeldKeys(holder);
  holder = threadId;
  const ending = new AbortController();
  const options = { capture: true, signal: ending.signal };
  holding = ending;
  addEventListener('keydown', (event) => hold(event, keysOf(event)), options);
  addEventListener('beforeinput', (event) => event.cancelable && hold(event, event.data), options);
  // Line breaks become spaces, because a pasted command must not run before the user has seen it.
  addEventListener(
    'paste',
    (event) => hold(event, event.clipboardData?.getData('text').replace(/\p{Cc}+/gu, ' ')),
    options,
  );
  addEventListener(
    'pointerdown',
    ({ target }) => (target as Element).closest('.terminal-box') ?? ending.abort(),
    options,
  );
  setTimeout(() => holding === ending && takeHeldKeys(threadId), MAX_HOLD_MS);
}

/** Stops buffering and returns the keys. `wantsFocus` is true if the user has not clicked elsewhere meanwhile. */
export function takeHeldKeys(owner: unknown): { keys: string; wantsFocus: boolean } {
  if (owner !== holder) return { keys: '', wantsFocus: false };
  const taken = { keys: held, wantsFocus: holding?.signal.aborted === false };
  holding?.abort();
  holding = undefined;
  held = '';
  return taken;
}
