import { useEffect, useRef, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Output } from '../../protocol/outputs.ts';
import { client } from '../connection/daemon.ts';
import { whenWorthRetrying } from '../ui/hooks.ts';

export type Hit = Output<'search'>['hits'][number];

const TYPING_PAUSE_MS = 120;

interface Found {
  /** The query that produced these hits. */
  q: string;
  thread?: string;
  hits: Hit[];
  hasMore?: boolean;
  /** Machines that did not answer. */
  skipped?: string[];
  error?: string;
}

const NOTHING: Found = { q: '', hits: [] };

/** Searches while the user types. The previous hits stay on screen until the new ones arrive. */
export function useHits(q: string, thread?: string) {
  const [found, setFound] = useState(NOTHING);
  const loadMore = useRef<() => void>(undefined);
  useEffect(() => {
    if (!q) return setFound(NOTHING);
    const skipped: string[] = [];
    let after: string | undefined;
    const hits: Hit[] = [];
    let isWanted = true;
    async function load(): Promise<void> {
      loadMore.current = undefined;
      const wanted = hits.length + LIMITS.hitsPerPage;
      do {
        const page = await client.call('search', { q, thread, after, limit: wanted - hits.length });
        if (!isWanted) return;
        hits.push(...page.hits);
        if (page.skipped) skipped.push(page.skipped);
        after = page.next;
        setFound({ q, thread, hits: [...hits], hasMore: after !== undefined, skipped });
      } while (after && hits.length < wanted);
      if (after) loadMore.current = start;
    }
    function start(): void {
      load().catch((error: unknown) => {
        if (!isWanted) return;
        setFound({ q, thread, hits: [], error: messageOf(error) });
        whenWorthRetrying(error, () => isWanted && start());
      });
    }
    const timer = setTimeout(start, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      loadMore.current = undefined;
      clearTimeout(timer);
    };
  }, [q, thread]);
  // A page can be empty although more pages follow, and the search is then still pending.
  const isPending = found.q !== q || (!!q && found.thread !== thread) || (!!found.hasMore && !found.hits.length);
  return { found, isPending, loadMore: () => loadMore.current?.() };
}
