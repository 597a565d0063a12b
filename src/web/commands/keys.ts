import { hasScreenKeyboard } from '../ui/hooks.ts';

/** This lists every keyboard shortcut. `Mod` is Command on Apple's systems and Control elsewhere. */
export const KEYS = {
  palette: 'Mod+K',
  newThread: 'Mod+Shift+O',
  sidebar: 'Mod+B',
  beside: 'Mod+\\',
  previousThread: 'Alt+ArrowUp',
  nextThread: 'Alt+ArrowDown',
  nextWaiting: 'Alt+Shift+ArrowDown',
  activity: 'Mod+Shift+E',
  changes: 'Mod+Shift+D',
  terminal: 'Mod+;',
  search: 'Mod+Shift+F',
  searchThread: 'Mod+F',
  help: 'Mod+/',
  send: 'Enter',
  newLine: 'Shift+Enter',
  recall: 'ArrowUp',
  quote: "Mod+'",
  steer: 'Mod+Enter',
  submit: 'Mod+Enter',
  save: 'Mod+S',
  stop: 'Mod+.',
  stopEverything: 'Mod+Shift+.',
  goToRequest: 'Mod+J',
  accept: 'Mod+Shift+Enter',
  refuse: 'Mod+Shift+X',
  inbox: 'Mod+I',
  nextRow: 'J',
  previousRow: 'K',
  selectRow: 'X',
  openRow: 'R',
  closeRow: 'Escape',
  allowRows: 'A',
  mergeRows: 'M',
  dismissRows: 'D',
  archiveRows: 'E',
} as const;

const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);
const ARROWS = { ArrowUp: '↑', ArrowDown: '↓' };
const LABELS: Record<string, string> = isApple
  ? { ...ARROWS, Mod: '⌘', Shift: '⇧', Alt: '⌥', Enter: '↩' }
  : { ...ARROWS, Mod: 'Ctrl' };
/** Shift changes the character that these keys type, so they are also matched by their physical key code. */
// not translated: key codes
const CODES: Record<string, string> = { '.': 'Period', '/': 'Slash', ';': 'Semicolon', "'": 'Quote' };

export function keyLabels(keys: string): string {
  return keys
    .split('+')
    .map((key) => LABELS[key] ?? key)
    .join(isApple ? '' : '+');
}

export function ariaKeys(keys?: string): string | undefined {
  return keys?.replace('Mod', isApple ? 'Meta' : 'Control'); // not translated: key names
}

/** Safari ends an IME composition before the confirming key's event, and marks that event only with key code 229. */
export function isComposing(event: KeyboardEvent): boolean {
  return event.isComposing || event.keyCode === 229;
}

export function isPressed(event: KeyboardEvent, keys: string): boolean {
  const parts = keys.split('+');
  const key = parts.at(-1) ?? '';
  // On a keyboard layout without Latin letters, a letter is matched by its physical key code.
  const code = CODES[key] ?? (/^[ -~]+$/.test(event.key) ? undefined : `Key${key}`);
  return (
    !isComposing(event) &&
    (event.key?.toLowerCase() === key.toLowerCase() || event.code === code) &&
    (isApple ? event.metaKey : event.ctrlKey) === parts.includes('Mod') &&
    event.shiftKey === parts.includes('Shift') &&
    event.altKey === parts.includes('Alt')
  );
}

/** Whether Enter should send a multi-line field. On-screen keyboards have no Shift+Enter, so there it does not. */
export function isSendPressed(event: KeyboardEvent): boolean {
  return isPressed(event, KEYS.send) && !hasScreenKeyboard();
}
