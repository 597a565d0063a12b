// Mounted components register their commands here. The palette lists them, and their shortcuts run them.
import type { LucideIcon } from 'lucide-react';
import { useLayoutEffect, useRef } from 'react';
import { isDialogOpen } from '../ui/Dialog.tsx';
import { isPressed } from './keys.ts';

export interface Command {
  label: string;
  icon?: LucideIcon;
  keys?: string;
  /** The command has a shortcut but is not listed in the palette. */
  unlisted?: boolean;
  run(): void;
}

type Offered = (Command | false | undefined)[];
const offers = new Set<{ current: Offered }>();

export function useCommands(commands: Offered): void {
  const offer = useRef(commands);
  useLayoutEffect(() => {
    offer.current = commands;
  });
  useLayoutEffect(() => {
    offers.add(offer);
    return () => void offers.delete(offer);
  }, []);
}

export function currentCommands(): Command[] {
  return [...offers].flatMap((offer) => offer.current.filter((command) => !!command));
}

export function runShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || isDialogOpen()) return;
  const command = currentCommands().find(({ keys }) => keys && isPressed(event, keys));
  if (!command) return;
  event.preventDefault();
  // Ignore auto-repeat: a key that is held down must not approve the next request too.
  if (!event.repeat) command.run();
}
