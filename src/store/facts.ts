import type { Fact } from '../thread/facts.ts';
import type { Head } from '../thread/state.ts';
import type { Store } from './store.ts';

const MAX_WARNINGS = 1000;

export function writeFact(store: Store, { id, title, cwd, worktree }: Head, fact: Fact): void {
  switch (fact.type) {
    case 'alert':
      store.notifications.add({ ...fact.alert, text: String(fact.alert.text ?? ''), at: fact.at, threadId: id, title });
      return;
    case 'counted':
      return void store.usage.claim(fact.call);
    case 'usage':
      if (fact.partOf && store.usage.hasCounted(fact.partOf)) return;
      if (fact.call && !store.usage.claim(fact.call)) return;
      return store.usage.add(fact.at, worktree?.project ?? cwd, fact.agent, fact.usage);
    case 'warned': {
      const current = Object.entries(store.getMeta('warned') ?? {}).filter(([, until]) => until > fact.at);
      return store.setMeta('warned', {
        ...Object.fromEntries(current.slice(1 - MAX_WARNINGS)),
        [fact.key]: fact.until,
      });
    }
    case 'limits':
      return store.usage.noteLimits(fact.at, fact.agent, fact.limits);
  }
}
