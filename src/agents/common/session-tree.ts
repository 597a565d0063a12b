import type { FoundSession } from '../../protocol/imports.ts';

/** Returns the sessions that are not subagents. Each gets the latest update time of itself and its subagents. */
export function rootsOf(sessions: (FoundSession & { parentId?: string | null })[]): FoundSession[] {
  const byId = new Map(sessions.map((session) => [session.id, session]));
  for (const { parentId, updatedAt } of sessions) {
    for (let above = byId.get(parentId ?? ''); above && above.updatedAt < updatedAt; ) {
      above.updatedAt = updatedAt;
      above = byId.get(above.parentId ?? '');
    }
  }
  return sessions.flatMap(({ parentId, ...session }) => (parentId ? [] : session));
}
