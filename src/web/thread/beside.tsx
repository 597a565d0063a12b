// These are the ways to put two threads side by side, and to go back to one.

import { ArrowLeftRight, Columns2, X } from 'lucide-react';
import { KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import {
  activateThread,
  activeThread,
  closeThread,
  openBeside,
  shownThreads,
  useShownThreads,
} from '../shell/routes.ts';
import { IconButton } from '../ui/Button.tsx';
import { isWide } from '../ui/hooks.ts';
import { attempt } from '../ui/Toasts.tsx';
import { useOpenThread } from './context.ts';
import { focusComposer } from './sides.ts';

export function besideActions(threadId: string) {
  if (!isWide()) return [];
  const [activeId, shown] = [activeThread(), shownThreads()];
  if (activeId && !shown.includes(threadId))
    return [{ label: t('Open side by side'), icon: Columns2, run: () => openBeside(activeId, threadId) }];
  const run = () => attempt(import('./BesidePicker.tsx').then(({ pickBeside }) => pickBeside(threadId)));
  return [{ label: t('Open side by side with…'), icon: Columns2, keys: shown[1] ? undefined : KEYS.beside, run }];
}

export function CloseSideButton() {
  const { threadId } = useOpenThread();
  const otherId = useShownThreads().find((id) => id !== threadId);
  const close = { label: t('Close this side'), icon: X, run: () => closeThread(threadId) };
  function goToOther(id: string) {
    // The focus must leave this side even if the other one has no composer to take it.
    (document.activeElement as HTMLElement | null)?.blur();
    activateThread(id);
    focusComposer(id);
  }
  useCommands(
    otherId
      ? [
          close,
          { label: t('Go to the other side'), icon: ArrowLeftRight, keys: KEYS.beside, run: () => goToOther(otherId) },
        ]
      : [],
  );
  return otherId && <IconButton icon={X} label={close.label} onClick={close.run} />;
}
