// Searches this machine first and then each other one, so that no other machine delays the first results.
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Output } from '../../protocol/outputs.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import type { Machines } from '../machines/machines.ts';

type Query = Input<'search'>;
type Page = Output<'search'>;

/** The longest time that a page can take, plus time for the network. */
const ANSWER_TIMEOUT_MS = LIMITS.searchPageMs + 3000;

/** To continue on another machine, `after` is `NAME:` followed by that machine's own cursor. */
export async function searchEverywhere(machines: Machines, query: Query, own: () => Page | Promise<Page>) {
  const [, machine, after] = /^(.+):(\d*)$/.exec(query.after ?? '') ?? [];
  const page = machine ? await searchOn(machines, machine, { ...query, after: after || undefined }) : await own();
  if (page.next) return machine ? { ...page, next: `${machine}:${page.next}` } : page;
  const names = query.thread ? [] : machines.all().map(({ name }) => name);
  const following = names[names.indexOf(machine ?? '') + 1];
  return { ...page, next: following && `${following}:` };
}

async function searchOn(machines: Machines, machine: string, query: Query): Promise<Page> {
  const peer = machines.get(machine);
  const asked = peer.link().then((link) => link.get('/api/search', query) as Promise<Page>);
  const page = (await settlesWithin(systemClock, ANSWER_TIMEOUT_MS, asked)) && (await asked.catch(() => undefined));
  if (!page) return { hits: [], indexing: false, skipped: machine };
  return { ...page, hits: page.hits.map((hit) => ({ ...hit, machine })) };
}
