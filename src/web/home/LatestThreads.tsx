import type { ThreadSummary } from '../../protocol/records.ts';
import { threadList } from '../connection/daemon.ts';
import { ThreadLink } from '../sidebar/ThreadLink.tsx';
import { needsUser } from '../thread/status.tsx';
import { useStore } from '../ui/store.ts';

const SHOWN = 6;

const urgency = (thread: ThreadSummary) => (needsUser(thread) ? 2 : thread.status === 'idle' ? 0 : 1);

/** Lists the latest threads on a phone, where the sidebar is hidden and users mostly check on running work. */
export function LatestThreads() {
  const { threads } = useStore(threadList);
  if (!threads?.length) return null;
  return (
    <section className="latest-threads" aria-label="Latest threads">
      <header>
        <h2>Latest threads</h2>
      </header>
      {threads
        .toSorted((a, b) => urgency(b) - urgency(a))
        .slice(0, SHOWN)
        .map((thread) => (
          <div key={thread.id} className="sidebar-thread">
            <ThreadLink thread={thread} namesProject isOpen={false} />
          </div>
        ))}
    </section>
  );
}
