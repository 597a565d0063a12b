import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { wordsOf } from '../../protocol/search-words.ts';
import type { Core, Feature } from '../core/feature.ts';
import type { Machines } from '../machines/machines.ts';
import { searchEverywhere } from './everywhere.ts';
import type { Indexer } from './indexer.ts';

export function searchFeature({ engine, store, indexer, machines }: Core & { indexer: Indexer; machines: Machines }) {
  async function search({ q, thread, after, limit = LIMITS.hitsPerPage }: Input<'search'>) {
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
  }

  return {
    calls: { search },
    callsAcrossMachines: { search: (query) => searchEverywhere(machines, query, () => search(query)) },
  } satisfies Feature;
}
