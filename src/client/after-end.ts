import type { Item, TurnRecord } from '../protocol/records.ts';

/** A notice added between turns (an agent switch, say) is stored in the earlier turn but is shown after its end. */
export function isAfterEnd({ endedAt = Infinity }: TurnRecord, item: Item): boolean {
  return item.kind === 'notice' && item.startedAt > endedAt;
}
