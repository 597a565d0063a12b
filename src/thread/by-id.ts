// Finds the record that a delta is for without a scan, since thousands of subagents can be streaming at once.

type Entry = { id: string };

/** Caches the index of each id in a list. Lists are immutable, and a copy made by `replaced` has the same indexes. */
const indexes = new WeakMap<readonly Entry[], Map<string, number>>();

export function withId<Found extends Entry>(list: readonly Found[], id: string): Found | undefined {
  return list[indexOf(list, id)];
}

/** The list must have a record with that id. */
export function replaced<Found extends Entry>(list: readonly Found[], record: Found): Found[] {
  // `Array.with` would be slower, because it copies one element at a time.
  const copy = list.slice();
  copy[indexOf(list, record.id)] = record;
  indexes.set(copy, indexesIn(list));
  return copy;
}

function indexOf(list: readonly Entry[], id: string): number {
  const known = indexesIn(list);
  const index = known.get(id) ?? list.findLastIndex((entry) => entry.id === id);
  if (index >= 0) known.set(id, index);
  return index;
}

function indexesIn(list: readonly Entry[]): Map<string, number> {
  const known = indexes.get(list) ?? new Map();
  indexes.set(list, known);
  return known;
}
