import type { Terminal } from '@xterm/xterm';
import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, ClipboardPaste } from 'lucide-react';
import { useState } from 'react';
import { t } from '../language/text.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';

const ARROWS = [
  { label: t('Left'), icon: ArrowLeft, letter: 'D' },
  { label: t('Down'), icon: ArrowDown, letter: 'B' },
  { label: t('Up'), icon: ArrowUp, letter: 'A' },
  { label: t('Right'), icon: ArrowRight, letter: 'C' },
];

/** The state of the on-screen Ctrl key, and its effect on the next typed key. */
export function useControlKey() {
  const [holdsControl, setHoldsControl] = useState(false);
  function translate(keys: string): string {
    setHoldsControl(false);
    return holdsControl && /^[ @-~]$/.test(keys) ? String.fromCharCode(keys.charCodeAt(0) & 0x1f) : keys;
  }
  return { holdsControl, setHoldsControl, translate };
}

interface KeyRowProps {
  terminal: Terminal;
  holdsControl: boolean;
  setHoldsControl(holds: boolean): void;
}

/** Shows buttons for the keys that a phone's keyboard lacks. */
export function KeyRow({ terminal, holdsControl, setHoldsControl }: KeyRowProps) {
  const arrow = (letter: string) => `\x1b${terminal.modes.applicationCursorKeysMode ? 'O' : '['}${letter}`;
  const paste = async () => terminal.paste(await navigator.clipboard.readText());
  return (
    // Keep the focus in the terminal, or the on-screen keyboard would close.
    <div
      className="terminal-keys"
      role="toolbar"
      aria-label={t('Keys')}
      onMouseDown={(event) => event.preventDefault()}
    >
      <Button look="quiet" onClick={() => terminal.input('\x1b')}>
        Esc
      </Button>
      <Button look="quiet" onClick={() => terminal.input('\t')}>
        Tab
      </Button>
      <Button look="quiet" aria-pressed={holdsControl} onClick={() => setHoldsControl(!holdsControl)}>
        Ctrl
      </Button>
      {ARROWS.map(({ label, icon, letter }) => (
        <IconButton key={label} icon={icon} label={label} onClick={() => terminal.input(arrow(letter))} />
      ))}
      <IconButton icon={ClipboardPaste} label={t('Paste')} onClick={() => attempt(paste())} />
    </div>
  );
}
