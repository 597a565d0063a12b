import { Archive } from 'lucide-react';
import { useEffect, useState } from 'react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { client } from '../session/daemon.ts';
import { openThread } from '../shell/routes.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { formatTime, placeName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches } from '../ui/Options.tsx';
import { Picker } from '../ui/Picker.tsx';

const MOST_SHOWN = 50;

export async function showArchived(): Promise<void> {
  const id = await showDialog<string>((close) => <Archived close={close} />);
  if (id) openThread(id);
}

function Archived({ close }: { close(id?: string): void }) {
  const [query, setQuery] = useState('');
  const [earlier, setEarlier] = useState<{ threads: ThreadSummary[]; after?: string }>({ threads: [] });
  const { value, error, loading } = useAsync(async () => {
    const page = await client.call('listThreads', { archived: true, after: earlier.after });
    return { threads: [...earlier.threads, ...page.threads], after: page.next };
  }, [earlier]);
  const found = (value?.threads ?? []).filter((thread) => matches(query, `${thread.title} ${placeName(thread)}`));
  const wantsMore = found.length < MOST_SHOWN;
  useEffect(() => {
    if (wantsMore && value?.after) setEarlier(value);
  }, [wantsMore, value]);
  return (
    <Picker
      title="Archived threads"
      placeholder="Find an archived thread"
      query={query}
      onQuery={setQuery}
      options={found.slice(0, MOST_SHOWN).map(({ id, title, updatedAt, ...place }) => ({
        id,
        icon: Archive,
        label: title,
        detail: `${placeName(place)} · ${formatTime(updatedAt)}`,
        pick: () => close(id),
      }))}
      empty={error ?? (loading ? 'Loading…' : query ? 'No archived thread matches.' : 'No thread is archived.')}
      onClose={close}
    />
  );
}
