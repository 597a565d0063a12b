import { Check, CornerLeftUp, Folder, History } from 'lucide-react';
import { useState } from 'react';
import { client, onShownMachine, useShortPath } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { baseName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches, type Option } from '../ui/Options.tsx';
import { Picker } from '../ui/Picker.tsx';

const RECENT_PROJECTS = 6;

export function pickFolder(): Promise<string | undefined> {
  return showDialog<string>((close) => <FolderPicker close={close} />);
}

/** An option's id is its kind, a colon, and its folder. */
const folderOf = ({ id }: Option) => id.slice(id.indexOf(':') + 1);

function FolderPicker({ close }: { close(folder?: string): void }) {
  const [query, setQuery] = useState('');
  const shortPath = useShortPath();
  const isPath = /^([~/\\]|\w:)/.test(query);
  const recent = useAsync(() => client.call('listProjects', onShownMachine()), []);
  const typed = isPath ? query : `~/${query}`;
  const { value, error, loading } = useAsync(
    async () => ({ typed, ...(await client.call('listFolders', { path: typed, ...onShownMachine() })) }),
    [typed],
  );
  const browse = (folder: string) => setQuery(shortPath(folder).replace(/[\\/]?$/, '/'));
  const browsing = (folder: string) => {
    const pick = () => browse(folder);
    return {
      id: `open:${folder}`,
      group: t('Folders in {folder}', { folder: shortPath(value?.path ?? '') }),
      pick,
      complete: pick,
    };
  };

  const options: Option[] = (recent.value?.projects ?? [])
    .filter((project) => !isPath && matches(query, shortPath(project)))
    .slice(0, RECENT_PROJECTS)
    .map((project) => ({
      id: `recent:${project}`,
      group: t('Recent projects'),
      icon: History,
      label: baseName(project),
      detail: shortPath(project),
      pick: () => close(project),
    }));
  if (value) {
    const { path, parent, folders } = value;
    const isNamed = /[\\/~]$/.test(value.typed) || baseName(value.typed) === baseName(path);
    if (query && isNamed)
      options.push({
        id: `use:${path}`,
        icon: Check,
        label: t('Use {name}', { name: baseName(path) }),
        pick: () => close(path),
      });
    options.push(...folders.map((folder) => ({ ...browsing(folder), icon: Folder, label: baseName(folder) })));
    if (parent && isNamed) options.push({ ...browsing(parent), icon: CornerLeftUp, label: t('Parent folder') });
  }

  return (
    <Picker
      title={t('Choose a folder')}
      placeholder={t('Find a project, or type a path')}
      query={query}
      onQuery={setQuery}
      options={options}
      isPending={recent.loading || loading || (!error && value?.typed !== typed)}
      empty={error ?? (value ? t('No folder matches.') : '')}
      onClose={close}
      footer={({ active, withHighlighted }) => (
        <>
          <span className="mono truncate grow">{options[active] && shortPath(folderOf(options[active]))}</span>
          <Button
            look="primary"
            disabled={!options.length && !loading}
            onClick={() => withHighlighted((option) => option && close(folderOf(option)))}
          >
            {t('Use this folder')}
          </Button>
        </>
      )}
    />
  );
}
