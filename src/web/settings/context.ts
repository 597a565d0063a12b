// Gives the parts of the settings page the file that they show, and the way to change it.
import { createContext, useContext } from 'react';
import type { KeyPath } from '../../protocol/key-paths.ts';
import type { ConfigView, KeyChange, ProjectFileView } from '../../protocol/settings-files.ts';

export interface OpenFile<View> {
  view: View;
  /** Rejects with a message for the user. Give a `version` to change a list's item by its position. */
  change(changes: KeyChange[], version?: string): Promise<void>;
  /** True while the file is wrong, and for a key that a paired device may not change. */
  isLocked(path: KeyPath): boolean;
  isClosedToDevice(path: KeyPath): boolean;
}

export const ConfigContext = createContext<OpenFile<ConfigView> | undefined>(undefined);
/** Inside it, a `Field` belongs to a project's file instead of the config. */
export const ProjectContext = createContext<OpenFile<ProjectFileView> | undefined>(undefined);

export const useConfig = () => useContext(ConfigContext) as OpenFile<ConfigView>;

export function useOpenFile(): OpenFile<ConfigView | ProjectFileView> {
  const config = useConfig();
  return useContext(ProjectContext) ?? config;
}
