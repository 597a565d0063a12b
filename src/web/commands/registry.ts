// Mounted components register their commands here. The palette lists them, and their shortcuts run them.
import type { LucideIcon } from 'lucide-react';
import { use, useLayoutEffect, useRef } from 'react';
import { activeThread } from '../shell/routes.ts';
import { ThreadContext } from '../thread/context.ts';
import { isDialogOpen } from '../ui/Dialog.tsx';
import { isPressed } from './keys.ts';

export interface Command {
  label: string;
  icon?: LucideIcon;
  keys?: string;
  /** The command has a shortcut but is not listed in the palette. */
  unlisted?: boolean;
  /** It runs again and again while its key is held down. */
  repeats?: boolean;
  run(): void;
}

type Offered = (Command | false | undefined)[];
/** Each component's commands, with the thread that it is part of. */
const offers = new Map<{ current: Offered }, string | undefined>();

export function useCommands(commands: Offered): void {
  const offer = useRef(commands);
  const threadId = use(ThreadContext)?.threadId;
  useLayoutEffect(() => {
    offer.current = commands;
  });
  useLayoutEffect(() => {
    offers.set(offer, threadId);
    return () => void offers.delete(offer);
  }, [threadId]);
}

/** Of two threads side by side, only the active one offers commands. */
export function currentCommands(): Command[] {
  return [...offers].flatMap(([offer, threadId]) =>
    threadId && threadId !== (activeThread() ?? threadId) ? [] : offer.current.filter((command) => !!command),
  );
}

/** A field or a menu keeps the keys that have no modifier, apart from Escape. */
function isTaken({ target, key, ctrlKey, metaKey, altKey }: KeyboardEvent): boolean {
  if (ctrlKey || metaKey || altKey || !(target instanceof Element)) return false;
  const fields = 'input:not([type="checkbox"]), textarea, select, [contenteditable]';
  return !!target.closest('[role="menu"]') || (key !== 'Escape' && target.matches(fields));
}

export function runShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || isDialogOpen() || isTaken(event)) return;
  const command = currentCommands().find(({ keys }) => keys && isPressed(event, keys));
  if (!command) return;
  event.preventDefault();
  // Ignore auto-repeat: a key that is held down must not approve the next request too.
  if (!event.repeat || command.repeats) command.run();
}
