import { useEffect, useEffectEvent } from 'react';
import { useThread } from '../thread/context.ts';
import { reconnects, useIsPageVisible } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';

/** Runs `look` at once, when the agent starts or ends its work, and repeatedly while the page is visible. */
export function usePolling(look: () => Promise<unknown>, everyMs: number, key: unknown): void {
  const run = useEffectEvent(look);
  const isVisible = useIsPageVisible();
  const status = useThread((thread) => thread.status);
  const connections = useStore(reconnects);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the extra ones are reasons to look again
  useEffect(() => {
    let timer: ReturnType<typeof setTimeout>;
    let isWanted = isVisible;
    const next = () =>
      void run().finally(() => {
        if (isWanted) timer = setTimeout(next, everyMs);
      });
    next();
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [everyMs, isVisible, status, connections, key]);
}
