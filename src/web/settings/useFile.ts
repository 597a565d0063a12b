// Loads a settings file of the shown machine, and keeps it current.
import { useEffect, useState } from 'react';
import { isOpenToPaired, type KeyPath, type SettingsFile } from '../../protocol/key-paths.ts';
import type { ConfigView, FileChange, ProjectFileView } from '../../protocol/settings-files.ts';
import { client, onNews, useMayCall } from '../connection/daemon.ts';
import { type Loaded, reconnects, useAsync, useIsPageVisible } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import type { OpenFile } from './context.ts';

/** The daemon does not watch projects' files, so an open page asks this often. */
const PROJECT_POLL_MS = 3000;

export function useConfigFile(machine?: string): Loaded<OpenFile<ConfigView>> {
  return useFile(
    'config',
    () => client.call('getConfig', { machine }),
    async (change) => {
      const { movedTo, ...view } = await client.call('changeConfig', { ...change, machine });
      if (movedTo) location.replace(movedTo.replace('/#', `${location.pathname}#`));
      return view;
    },
    (reload) => onNews((news) => news.type === 'config' && news.machine === machine && reload()),
  );
}

export function useProjectFile(cwd: string, machine?: string): Loaded<OpenFile<ProjectFileView>> {
  return useFile(
    'project',
    () => client.call('getProjectFile', { cwd, machine }),
    (change) => client.call('changeProjectFile', { ...change, cwd, machine }),
    (reload) => {
      const timer = setInterval(() => document.hidden || reload(), PROJECT_POLL_MS);
      return () => clearInterval(timer);
    },
  );
}

/** The file is fixed for the component's life, so give the component a `key`. */
function useFile<View extends { problems: string[] }>(
  kind: SettingsFile,
  load: () => Promise<View>,
  save: (change: FileChange) => Promise<View>,
  watch: (reload: () => void) => () => void,
): Loaded<OpenFile<View>> {
  const [reloads, setReloads] = useState(0);
  const [view, setView] = useState<View>();
  const reload = () => setReloads((count) => count + 1);
  const isPaired = !useMayCall()('listDevices');
  const loaded = useAsync(load, [reloads, useStore(reconnects), useIsPageVisible()]);
  useEffect(() => loaded.value && setView(loaded.value), [loaded.value]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the file does not change
  useEffect(() => watch(reload), []);

  const isClosedToDevice = (path: KeyPath) => isPaired && !isOpenToPaired(kind, path);
  const value = view && {
    view,
    change: (changes: FileChange['changes'], version?: string) =>
      save({ changes, version }).then(setView).finally(reload),
    isClosedToDevice,
    isLocked: (path: KeyPath) => view.problems.length > 0 || isClosedToDevice(path),
  };
  return { ...loaded, value };
}
