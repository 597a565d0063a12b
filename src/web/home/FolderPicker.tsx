import { Check, CornerLeftUp, Folder, History } from 'lucide-react';
import { useState } from 'react';
import { client, onShownMachine, useShortPath } from '../session/daemon.ts';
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

function FolderPicker({ close }: { close(folder?: string): void }) {
  const [query, setQuery] = useState('');
  const shortPath = useShortPath();
  const isPath = /^([~/\\]|\w:)/.test(query);
  const projects = useAsync(() => client.call('listProjects', onShownMachine()), []).value?.projects ?? [];
  const typed = isPath ? query : `~/${query}`;
  const { value, error } = useAsync(
    async () => ({ typed, ...(await client.call('listFolders', { path: typed, ...onShownMachine() })) }),
    [typed],
  );
  // An answer for earlier text must not take an Enter that was meant for this text.
  const isCurrent = value?.typed === typed;
  const browse = (folder: string) => setQuery(shortPath(folder).replace(/[\\/]?$/, '/'));
  const browsing = (folder: string) => {
    const pick = () => isCurrent && browse(folder);
    return { id: folder, group: `Folders in ${shortPath(value?.path ?? '')}`, pick, complete: pick };
  };
  const use = (folder: string) => isCurrent && close(folder);

  const options: Option[] = projects
    .filter((project) => !isPath && matches(query, shortPath(project)))
    .slice(0, RECENT_PROJECTS)
    .map((project) => ({
      id: `recent ${project}`,
      group: 'Recent projects',
      icon: History,
      label: baseName(project),
      detail: shortPath(project),
      pick: () => close(project),
    }));
  if (value) {
    const { path, parent, folders } = value;
    const isNamed = /[\\/~]$/.test(value.typed) || baseName(value.typed) === baseName(path);
    if (query && isNamed)
      options.push({ id: 'use', icon: Check, label: `Use ${baseName(path)}`, pick: () => use(path) });
    options.push(...folders.map((folder) => ({ ...browsing(folder), icon: Folder, label: baseName(folder) })));
    if (parent && isNamed) options.push({ ...browsing(parent), icon: CornerLeftUp, label: 'Parent folder' });
  }

  return (
    <Picker
      title="Choose a folder"
      placeholder="Find a project, or type a path"
      query={query}
      onQuery={setQuery}
      options={options}
      empty={error ?? (value ? 'No folder matches.' : '')}
      onClose={close}
      footer={
        value && (
          <>
            <span className="mono truncate grow">{shortPath(value.path)}</span>
            <Button look="primary" onClick={() => use(value.path)}>
              Use this folder
            </Button>
          </>
        )
      }
    />
  );
}
