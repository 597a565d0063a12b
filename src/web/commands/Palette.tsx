import { Archive, MessageSquare } from 'lucide-react';
import { useState } from 'react';
import { threadList, threadPages } from '../connection/daemon.ts';
import { threadWithFiles } from '../files/entries.tsx';
import { useFoundFiles } from '../files/search.ts';
import { t } from '../language/text.ts';
import { openThread } from '../shell/routes.ts';
import { threadsMatching, useArchived } from '../sidebar/useArchived.ts';
import { StatusWord } from '../thread/status.tsx';
import { Keys } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { placeName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches, type Option } from '../ui/Options.tsx';
import { Picker } from '../ui/Picker.tsx';
import { useStore } from '../ui/store.ts';
import { currentCommands } from './registry.ts';

const RECENT_THREADS = 5;
const MATCHING_THREADS = 30;
const MATCHING_ARCHIVED = 10;

export async function showPalette(): Promise<void> {
  const run = await showDialog<() => void>((close) => <Palette close={close} />);
  run?.();
}

function Palette({ close }: { close(run?: () => void): void }) {
  const [query, setQuery] = useState('');
  const [commands] = useState(currentCommands);
  const { threads = [], next } = useStore(threadList);
  const found = threadsMatching(query, threads);
  const searching = query && found.length < MATCHING_THREADS ? next : undefined;
  const { error } = useAsync(() => (searching ? threadPages.loadMore() : undefined), [searching]);
  const isSearching = !!searching && !error;
  // Archived threads are listed last, so that a page that arrives late never changes the highlighted thread.
  const archived = useArchived(query, query && !isSearching ? MATCHING_ARCHIVED : 0);
  const thread = useStore(threadWithFiles);
  const files = useFoundFiles(thread, query);
  const isLoading = isSearching || archived.isLoading || files.isLoading;

  const listed = [...found.slice(0, query ? MATCHING_THREADS : RECENT_THREADS), ...archived.found];
  const threadOptions = listed.map<Option>((thread) => ({
    id: thread.id,
    group: thread.archived ? t('Archived') : t('Threads'),
    icon: thread.archived ? Archive : MessageSquare,
    label: thread.title,
    detail: placeName(thread),
    aside: !thread.archived && <StatusWord thread={thread} />,
    pick: () => close(() => openThread(thread.id)),
  }));
  const commandOptions = commands
    .filter(({ label, unlisted }) => !unlisted && matches(query, label))
    .map<Option>(({ label, icon, keys, run }) => ({
      id: label,
      group: t('Commands'),
      icon,
      label,
      aside: keys && <Keys keys={keys} />,
      pick: () => close(run),
    }));
  // Files come once all else has loaded, so that Enter opens neither an old match nor one that a thread would displace.
  const fileOptions = (isLoading ? [] : files.found).map<Option>(({ open, ...file }) => ({
    ...file,
    group: t('Files'),
    pick: () => close(open),
  }));
  return (
    <Picker
      title={t('Command palette')}
      placeholder={thread ? t('Find a thread, a file or a command') : t('Find a thread or a command')}
      query={query}
      onQuery={setQuery}
      options={query ? [...commandOptions, ...threadOptions, ...fileOptions] : [...threadOptions, ...commandOptions]}
      isPending={isLoading && !commandOptions.length && !threadOptions.length && !fileOptions.length}
      empty={
        error ??
        archived.error ??
        (isSearching || archived.isLoading
          ? t('Looking through older threads…')
          : isLoading
            ? t('Looking for files…')
            : t('No thread or command matches.'))
      }
      onClose={close}
    />
  );
}
