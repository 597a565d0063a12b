import { MessageSquare } from 'lucide-react';
import { useState } from 'react';
import { threadList, threadPages } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { openBeside, shownThreads } from '../shell/routes.ts';
import { threadsMatching } from '../sidebar/useArchived.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { placeName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Picker } from '../ui/Picker.tsx';
import { useStore } from '../ui/store.ts';
import { StatusWord } from './status.tsx';

const MAX_LISTED = 30;

export async function pickBeside(threadId: string): Promise<void> {
  const otherId = await showDialog<string>((close) => <BesidePicker {...{ threadId, close }} />);
  if (otherId) openBeside(threadId, otherId);
}

function BesidePicker({ threadId, close }: { threadId: string; close(otherId?: string): void }) {
  const [query, setQuery] = useState('');
  const { threads, next } = useStore(threadList);
  const taken = [threadId, ...shownThreads()];
  const found = threadsMatching(query, threads).filter(({ id }) => !taken.includes(id));
  const searching = found.length < MAX_LISTED ? next : undefined;
  const { error } = useAsync(() => (searching ? threadPages.loadMore() : undefined), [searching]);
  const isSearching = !!searching && !error;
  return (
    <Picker
      title={t('Open side by side')}
      placeholder={t('Find the other thread')}
      query={query}
      onQuery={setQuery}
      options={found.slice(0, MAX_LISTED).map((thread) => ({
        id: thread.id,
        icon: MessageSquare,
        label: thread.title,
        detail: placeName(thread),
        aside: <StatusWord thread={thread} />,
        pick: () => close(thread.id),
      }))}
      isPending={isSearching && !found.length}
      empty={error ?? (isSearching ? t('Looking through older threads…') : t('No other thread matches.'))}
      onClose={() => close()}
    />
  );
}
