// Merges this machine's threads with the mirrored ones. It reads only the store, so no machine can slow it down.
import { byRecency } from '../../protocol/changes.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { MachineStore } from '../../store/machine-store.ts';
import { leadsList } from '../../thread/status.ts';
import { positionIn } from '../core/reader.ts';

type Page = Output<'listThreads'>;

export function mergedPage(own: Page, others: MachineStore, query: Input<'listThreads'>): Page {
  const { archived = false, prefix, after, limit = LIMITS.threadsPerPage } = query;
  if (prefix) {
    const found = [...own.threads, ...others.withPrefix(prefix.toLowerCase(), limit)];
    return { threads: found.slice(0, limit).sort(byRecency) };
  }
  const all = [...own.threads, ...others.recent(archived, limit + 1, positionIn(after))];
  if (!after) all.push(...others.leading(archived));
  all.sort(byRecency);
  const rest = all.filter((thread) => !leadsList(thread));
  // The page ends where it is full, or sooner where this machine's own page did.
  const ends = [rest.length > limit ? rest[limit - 1] : undefined, positionIn(own.next)];
  const [end] = ends.filter((position) => position !== undefined).sort(byRecency);
  return {
    threads: all.filter((thread) => !end || leadsList(thread) || byRecency(thread, end) <= 0),
    next: end && `${end.updatedAt}_${end.id}`,
  };
}
