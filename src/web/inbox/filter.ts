import type { ThreadSummary } from '../../protocol/records.ts';
import { projectOf } from '../ui/format.ts';
import { Store } from '../ui/store.ts';

/** The key of the one project that the inbox shows. It is forgotten on leaving, so that nothing stays hidden. */
export const shownProject = new Store<string | undefined>(undefined);

export function projectKey(thread: ThreadSummary): string {
  return thread.machine ? `${thread.machine}:${projectOf(thread)}` : projectOf(thread);
}
