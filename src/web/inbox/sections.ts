import { GROUPS, type Group, placementOf } from '../../protocol/inbox.ts';
import type { ThreadSummary } from '../../protocol/records.ts';

export interface Section {
  group: Group;
  threads: ThreadSummary[];
}

/** An agent that is blocked comes first, then what is pinned. */
const rankOf = ({ status, pinned }: ThreadSummary) => (status === 'waiting' ? 2 : 0) + Number(pinned);

/** `threads` must be newest first. */
export function sectionsOf(threads: ThreadSummary[]): Section[] {
  const sections = GROUPS.map((group): Section => ({ group, threads: [] }));
  for (const thread of threads.toSorted((a, b) => rankOf(b) - rankOf(a)))
    sections[GROUPS.indexOf(placementOf(thread).group)]?.threads.push(thread);
  return sections;
}

/** The current state of the same threads in the same places. */
export function refreshed(sections: Section[], threads: ThreadSummary[]): Section[] {
  const byId = new Map(threads.map((thread) => [thread.id, thread]));
  return sections.map(({ group, threads: old }) => ({ group, threads: old.flatMap(({ id }) => byId.get(id) ?? []) }));
}

/** Adds the threads that are not listed yet, each at the end of its group. */
export function withNew(sections: Section[], threads: ThreadSummary[]): Section[] {
  const listed = new Set(sections.flatMap((section) => section.threads.map(({ id }) => id)));
  return sectionsOf(threads.filter(({ id }) => !listed.has(id))).map(({ group, threads: added }, at) => ({
    group,
    threads: [...(sections[at]?.threads ?? []), ...added],
  }));
}
