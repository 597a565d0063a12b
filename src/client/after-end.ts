import type { Item, TurnRecord } from '../protocol/records.ts';

/** A notice between turns, such as that of a switch, is filed under the earlier turn and belongs below its end. */
export function isAfterEnd({ endedAt = Infinity }: TurnRecord, item: Item): boolean {
  return item.kind === 'notice' && item.startedAt > endedAt;
}
