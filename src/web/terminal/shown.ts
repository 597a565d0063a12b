// Remembers which threads show their terminal panel, and which terminal it shows.

import { Stored } from '../ui/storage.ts';
import { Store } from '../ui/store.ts';
import { holdKeys } from './type-ahead.ts';

const MAX_REMEMBERED = 32;
export const shownIn = new Stored<string[]>('terminalShownIn', []);
/** The threads whose terminal the user just opened. Only that starts a shell; a reload or a visit only attaches. */
export const asked = new Set<string>();

/** The terminal that each thread's panel shows. */
export const chosenTerminals = new Store<Record<string, string | undefined>>({});

export function setShown(threadId: string, shown: boolean): void {
  const others = shownIn.getState().filter((id) => id !== threadId);
  shownIn.set(shown ? [...others, threadId].slice(-MAX_REMEMBERED) : others);
}

/** With `starts`, a shell is started if none has that name. */
export function showTerminal(threadId: string, name?: string, starts?: boolean): void {
  if (starts) {
    asked.add(threadId);
    holdKeys(threadId);
  }
  chosenTerminals.set({ ...chosenTerminals.getState(), [threadId]: name });
  setShown(threadId, true);
}
