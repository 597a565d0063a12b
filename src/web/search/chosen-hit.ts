// The little of search that the first page carries.
import { useEffect } from 'react';
import type { Output } from '../../protocol/outputs.ts';
import { useOpenThread } from '../thread/context.ts';
import { Store, useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

export type Hit = Output<'search'>['hits'][number];
export type ChosenHit = Hit & { words: string[] };

/** The hit that the user last chose. */
export const chosenHit = new Store<ChosenHit | undefined>(undefined);

export function useChosenHit(): ChosenHit | undefined {
  const { threadId } = useOpenThread();
  return useStore(chosenHit, (hit) => (hit?.threadId === threadId ? hit : undefined));
}

/** Loads what it takes to show the hit, and forgets the hit when its thread is left. */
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
