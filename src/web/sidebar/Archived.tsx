import { Archive } from 'lucide-react';
import { useState } from 'react';
import { t } from '../language/text.ts';
import { openThread } from '../shell/routes.ts';
import { showDialog } from '../ui/Dialog.tsx';
import { formatTime, placeName } from '../ui/format.ts';
import { Picker } from '../ui/Picker.tsx';
import { useArchived } from './useArchived.ts';

const MAX_SHOWN = 50;

export async function showArchived(): Promise<void> {
  const id = await showDialog<string>((close) => <Archived close={close} />);
  if (id) openThread(id);
}

function Archived({ close }: { close(id?: string): void }) {
  const [query, setQuery] = useState('');
  const { found, error, isLoading } = useArchived(query, MAX_SHOWN);
  return (
    <Picker
      title={t('Archived threads')}
      placeholder={t('Find an archived thread')}
      query={query}
      onQuery={setQuery}
      options={found.map(({ id, title, updatedAt, ...place }) => ({
        id,
        icon: Archive,
        label: title,
        detail: `${placeName(place)} · ${formatTime(updatedAt)}`,
        pick: () => close(id),
      }))}
      isPending={isLoading && !found.length}
      empty={
        error ?? (isLoading ? t('Loading…') : query ? t('No archived thread matches.') : t('No thread is archived.'))
      }
      onClose={close}
    />
  );
}
