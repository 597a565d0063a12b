// Holds the search hit that the user chose, so that its thread's page can load it and scroll to it.
import { useEffect } from 'react';
import { useOpenThread } from '../thread/context.ts';
import { Store, useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import type { Hit } from './useHits.ts';

export type ChosenHit = Hit & { words: string[] };

export const chosenHit = new Store<ChosenHit | undefined>(undefined);

export function useChosenHit(): ChosenHit | undefined {
  const { threadId } = useOpenThread();
  return useStore(chosenHit, (hit) => (hit?.threadId === threadId ? hit : undefined));
}

/** Loads the turns and items needed to show the chosen hit, and clears the hit when the user leaves its thread. */
export function useLoadChosenHit(): void {
  const open = useOpenThread();
  const hit = useChosenHit();
  useEffect(() => {
    if (!hit) return;
    const left = new AbortController();
    attempt(import('./load-hit.ts').then(({ loadHit }) => loadHit(open, hit, left.signal)));
    return () => {
      left.abort();
      if (chosenHit.getState() === hit) chosenHit.set(undefined);
    };
  }, [open, hit]);
}
