// The little of search that the first page carries.
import { useEffect } from 'react';
import type { Output } from '../../protocol/outputs.ts';
import { useOpenThread } from '../thread/context.ts';
import { Store, useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

export type Hit = Output<'search'>['hits'][number];
export type Sought = Hit & { words: string[] };

/** The hit that the user last chose. */
export const sought = new Store<Sought | undefined>(undefined);

export function useSought(): Sought | undefined {
  const { threadId } = useOpenThread();
  return useStore(sought, (hit) => (hit?.threadId === threadId ? hit : undefined));
}

/** Loads what it takes to show the hit, and forgets the hit when its thread is left. */
export function useSeeking(): void {
  const open = useOpenThread();
  const hit = useSought();
  useEffect(() => {
    if (!hit) return;
    const left = new AbortController();
    attempt(import('./seek.ts').then(({ seek }) => seek(open, hit, left.signal)));
    return () => {
      left.abort();
      if (sought.getState() === hit) sought.set(undefined);
    };
  }, [open, hit]);
}
