import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { wordsOf } from '../../protocol/search-words.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';

export function searchCalls({ engine, store, indexer }: Daemon) {
  return {
    async search({ q, thread, after, limit = LIMITS.hitsPerPage }) {
      const words = wordsOf(q);
      if (!words.length) throw new AfterturnError('invalid_input', 'There is nothing to search for. Give some text.');
      const { find } = await import('../../store/search/find.ts');
      const { hits, next } = await find(store.db, {
        words,
        threadId: thread && engine.state(thread).head.id,
        before: after ? Number(after) : Number.MAX_SAFE_INTEGER,
        limit,
        forMs: LIMITS.searchPageMs,
      });
      return { hits, next: next?.toString(), indexing: indexer.isBehind };
    },
  } satisfies Partial<Calls>;
}
