// This is the terminal code in the first bundle. The panel and xterm load on demand.
import { SquareTerminal } from 'lucide-react';
import { useEffect } from 'react';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { useOpenThread } from '../thread/context.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow, useModule } from '../ui/hooks.ts';
import { Stored } from '../ui/storage.ts';
import { Store, useStore } from '../ui/store.ts';
import { holdKeys, takeHeldKeys } from './type-ahead.ts';

const MAX_REMEMBERED = 32;
const loadPanel = () => import('./TerminalPanel.tsx');
const shownIn = new Stored<string[]>('terminalShownIn', []);
/** The threads whose terminal the user just opened. Only that starts a shell; a reload or a visit only attaches. */
const asked = new Set<string>();

/** The terminal that each thread's panel shows. */
export const chosenTerminals = new Store<Record<string, string | undefined>>({});

function setShown(threadId: string, shown: boolean): void {
  const others = shownIn.getState().filter((id) => id !== threadId);
  shownIn.set(shown ? [...others, threadId].slice(-MAX_REMEMBERED) : others);
}

/** With `starts`, a shell is started if none has that name. */
export function showTerminal(threadId: string, name?: string, starts?: boolean): void {
  if (starts) {
    asked.add(threadId);
    holdKeys();
  }
  chosenTerminals.set({ ...chosenTerminals.getState(), [threadId]: name });
  setShown(threadId, true);
}

function useShown() {
  const { threadId } = useOpenThread();
  const isShown = useStore(shownIn, (ids) => ids.includes(threadId));
  function show(shown: boolean): void {
    const last = chosenTerminals.getState()[threadId];
    if (shown) showTerminal(threadId, last === RUN_TERMINAL ? undefined : last, true);
    else setShown(threadId, false);
  }
  return { threadId, isShown, show };
}

export function useTerminalAction() {
  const { isShown, show } = useShown();
  return {
    label: isShown ? 'Hide the terminal' : 'Show the terminal',
    icon: SquareTerminal,
    keys: KEYS.terminal,
    run: () => show(!isShown),
  };
}

/** A phone's header has no room for this button, so there the terminal is opened from the thread's menu. */
export function TerminalButton() {
  const { isShown } = useShown();
  const action = useTerminalAction();
  useCommands([action]);
  if (useIsNarrow()) return null;
  return (
    <IconButton icon={action.icon} label="Terminal" keys={action.keys} aria-pressed={isShown} onClick={action.run} />
  );
}

export function TerminalSlot() {
  return useShown().isShown && <Loaded />;
}

function Loaded() {
  const { threadId, show } = useShown();
  const { value, error } = useModule(loadPanel);
  // Stop capturing keys when the terminal is hidden or fails to load.
  useEffect(() => () => void takeHeldKeys(), []);
  useEffect(() => void (error && takeHeldKeys()), [error]);
  if (!value) return error && <p className="callout tone-bad">The terminal did not load. {error}</p>;
  return (
    <Boundary what="The terminal">
      <value.TerminalPanel threadId={threadId} takeOpenIntent={() => asked.delete(threadId)} hide={() => show(false)} />
    </Boundary>
  );
}
