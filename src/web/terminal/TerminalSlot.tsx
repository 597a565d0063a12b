// This is the terminal code in the first bundle. The panel and xterm load on demand.

import { SquareTerminal } from 'lucide-react';
import { useEffect } from 'react';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import { useOpenThread } from '../thread/context.ts';
import { Boundary } from '../ui/Boundary.tsx';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow, useModule } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { asked, chosenTerminals, setShown, shownIn, showTerminal } from './shown.ts';
import { takeHeldKeys } from './type-ahead.ts';

const loadPanel = () => import('./TerminalPanel.tsx');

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
    label: isShown ? t('Hide the terminal') : t('Show the terminal'),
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
    <IconButton
      icon={action.icon}
      label={t('Terminal')}
      keys={action.keys}
      aria-pressed={isShown}
      onClick={action.run}
    />
  );
}

export function TerminalSlot() {
  return useShown().isShown && <Loaded />;
}

function Loaded() {
  const { threadId, show } = useShown();
  const { value, error } = useModule(loadPanel);
  // Stop capturing keys when the terminal is hidden or fails to load.
  useEffect(() => () => void takeHeldKeys(threadId), [threadId]);
  useEffect(() => void (error && takeHeldKeys(threadId)), [error, threadId]);
  if (!value) return error && <p className="callout tone-bad">{t('The terminal did not load. {error}', { error })}</p>;
  return (
    <Boundary what={t('The terminal')}>
      <value.TerminalPanel threadId={threadId} takeOpenIntent={() => asked.delete(threadId)} hide={() => show(false)} />
    </Boundary>
  );
}
