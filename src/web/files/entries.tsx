// These are the ways to open the file pane. The pane itself loads on demand.

import { FolderTree, SquareArrowOutUpRight } from 'lucide-react';
import { useEffect } from 'react';
import { useCommands } from '../commands/registry.ts';
import { t } from '../language/text.ts';
import { useActiveThread } from '../shell/routes.ts';
import { type OpenThread, type Pane, useOpenThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { useIsNarrow } from '../ui/hooks.ts';
import { Store, useStore } from '../ui/store.ts';

/** The thread whose files the palette finds. */
export const threadWithFiles = new Store<OpenThread | undefined>(undefined);
/** The key in sessionStorage of what the pane shows, so that it comes back after a reload. */
export const shownKey = (threadId: string) => `afterturn.files.${threadId}`;

export function useFilesAction() {
  const { pane } = useOpenThread();
  const run = () => pane.set(pane.getState()?.kind === 'files' ? undefined : { kind: 'files' });
  return { label: t('Files'), icon: FolderTree, run };
}

export function FilesButton() {
  const thread = useOpenThread();
  const isOpen = useStore(thread.pane, (shown) => shown?.kind === 'files');
  const action = useFilesAction();
  useCommands([action]);
  useEffect(() => {
    const query = new URLSearchParams(location.search);
    const [path, line] = [query.get('file'), Number(query.get('line')) || undefined];
    const shown: Pane | null = path
      ? { kind: 'files', path, line }
      : JSON.parse(sessionStorage.getItem(shownKey(thread.threadId)) ?? 'null');
    if (path) history.replaceState(history.state, '', location.pathname);
    if (shown) thread.pane.set(shown);
  }, [thread]);
  const isActive = useActiveThread() === thread.threadId;
  useEffect(() => {
    if (!isActive) return;
    threadWithFiles.set(thread);
    return () => threadWithFiles.set(undefined);
  }, [thread, isActive]);
  // A phone's header has no room for it, so there it is in the thread's menu only.
  return (
    !useIsNarrow() && <IconButton icon={FolderTree} label={t('Files')} aria-pressed={isOpen} onClick={action.run} />
  );
}

/** `path` is absolute, or from the root of the checkout. Outside a thread's page, there is no button. */
export function OpenFileButton({ path, line }: { path: string; line?: number }) {
  const { pane } = (useOpenThread() as OpenThread | undefined) ?? {};
  const open = () => pane?.set({ kind: 'files', path, line });
  return (
    pane && <IconButton className="small" icon={SquareArrowOutUpRight} label={t('Open the file')} onClick={open} />
  );
}

/** Returns the number that a patch's first change has in the new file. */
export function firstChangedLine(patch = ''): number | undefined {
  const [, start, context = ''] = /^@@ \S+ \+(\d+).*\n((?: .*\n)*)/m.exec(patch) ?? [];
  return start ? Number(start) + context.split('\n').length - 1 : undefined;
}

/** An agent's tools name files from the thread's folder. */
export const inFolder = (cwd: string, path: string) => (/^(\/|\\|\w:)/.test(path) ? path : `${cwd}/${path}`);
