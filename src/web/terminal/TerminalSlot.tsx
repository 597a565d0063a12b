// All of the terminal that the first page carries.
import { SquareTerminal } from 'lucide-react';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { useOpenThread } from '../thread/context.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { IconButton } from '../ui/Button.tsx';
import { useModule } from '../ui/hooks.ts';
import { Stored } from '../ui/storage.ts';
import { useStore } from '../ui/store.ts';

const MOST_REMEMBERED = 32;
const loadPanel = () => import('./TerminalPanel.tsx');
const shownIn = new Stored<string[]>('terminalShownIn', []);
/** Only the user's own act starts a shell or moves the focus; a reload or a visit only attaches. */
const asked = new Set<string>();

function useShown() {
  const { threadId } = useOpenThread();
  const isShown = useStore(shownIn, (ids) => ids.includes(threadId));
  function show(shown: boolean): void {
    const others = shownIn.getState().filter((id) => id !== threadId);
    if (shown) asked.add(threadId);
    shownIn.set(shown ? [...others, threadId].slice(-MOST_REMEMBERED) : others);
  }
  return { threadId, isShown, show };
}

export function TerminalButton() {
  const { isShown, show } = useShown();
  const toggle = () => show(!isShown);
  useCommands([{ label: 'Show or hide the terminal', icon: SquareTerminal, keys: KEYS.terminal, run: toggle }]);
  return (
    <IconButton icon={SquareTerminal} label="Terminal" keys={KEYS.terminal} aria-pressed={isShown} onClick={toggle} />
  );
}

export function TerminalSlot() {
  return useShown().isShown && <Loaded />;
}

function Loaded() {
  const { threadId, show } = useShown();
  const { value, error } = useModule(loadPanel);
  if (!value) return error && <p className="callout tone-bad">The terminal did not load. {error}</p>;
  return (
    <Boundary what="The terminal">
      <value.TerminalPanel threadId={threadId} takeAsk={() => asked.delete(threadId)} hide={() => show(false)} />
    </Boundary>
  );
}
