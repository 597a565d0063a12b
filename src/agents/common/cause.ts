import type { TaskEnd } from '../../protocol/events.ts';
import type { Cause } from '../../protocol/records.ts';

const MAX_NAMED_CAUSES = 3;

export const END_WORDS: Record<TaskEnd, string> = { completed: 'finished', failed: 'failed', stopped: 'was stopped' };

/** Combines everything that made the agent continue by itself into one cause for the turn. */
export function causeOf(wakes: { text: string; taskId?: string }[]): Cause | undefined {
  if (!wakes.length) return undefined;
  const texts = [...new Set(wakes.map(({ text }) => text))];
  const more = texts.length > MAX_NAMED_CAUSES ? ` and ${texts.length - MAX_NAMED_CAUSES} more` : '';
  const taskIds = [...new Set(wakes.flatMap(({ taskId }) => taskId ?? []))];
  return { text: texts.slice(0, MAX_NAMED_CAUSES).join(', ') + more, taskIds };
}
