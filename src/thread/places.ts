// Finds the record that a delta is for without a scan, since thousands of subagents can be streaming at once.

type Entry = { id: string };

/** Caches the index of each id in a list. Lists are immutable, and a copy made by `replaced` has the same indexes. */
const places = new WeakMap<readonly Entry[], Map<string, number>>();

export function withId<Found extends Entry>(list: readonly Found[], id: string): Found | undefined {
  return list[placeOf(list, id)];
}

/** The list must have a record with that id. */
export function replaced<Found extends Entry>(list: readonly Found[], record: Found): Found[] {
  // `Array.with` would be slower, because it copies one element at a time.
  const copy = list.slice();
  copy[placeOf(list, record.id)] = record;
  places.set(copy, placesIn(list));
  return copy;
}

function placeOf(list: readonly Entry[], id: string): number {
  const known = placesIn(list);
  const place = known.get(id) ?? list.findLastIndex((entry) => entry.id === id);
  if (place >= 0) known.set(id, place);
  return place;
}

function placesIn(list: readonly Entry[]): Map<string, number> {
  const known = places.get(list) ?? new Map();
  places.set(list, known);
  return known;
}
