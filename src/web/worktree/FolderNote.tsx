import { FolderSearch } from 'lucide-react';
import { client, useShortPath } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { outbox } from '../outbox/outbox.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { useAsync, useIsPageVisible } from '../ui/hooks.ts';
import { useStore } from '../ui/store.ts';
import { attempt, toast } from '../ui/Toasts.tsx';

/** Warns if the thread's folder is gone. It checks again when the page becomes visible or the user sends a message. */
export function FolderNote() {
  const { threadId } = useOpenThread();
  const root = useThread(({ worktree }) => worktree?.root);
  const state = useThread(({ cwd, worktree, status }) => `${status} ${cwd} ${worktree?.project}`);
  const isVisible = useIsPageVisible();
  const unsent = useStore(outbox);
  const shortPath = useShortPath();
  const { value } = useAsync(() => client.call('checkFolder', { threadId }), [threadId, state, isVisible, unsent]);
  const folder = value?.missing?.isRemoved ? undefined : value?.missing?.folder;
  if (!folder) return null;
  return (
    <div className="callout">
      <p>
        {folder === root
          ? t('The worktree {path} is gone.', { path: shortPath(folder) })
          : t('The folder {path} is gone.', { path: shortPath(folder) })}{' '}
        {folder === root
          ? t('Choose its new location, or another folder to continue without it.')
          : t('If it has moved, choose its new location. Its other threads move too.')}
      </p>
      <Button icon={FolderSearch} onClick={() => attempt(locate(threadId))}>
        {t('Choose folder')}
      </Button>
    </div>
  );
}

async function locate(threadId: string): Promise<void> {
  const cwd = await (await import('../home/FolderPicker.tsx')).pickFolder();
  if (!cwd) return;
  const { others } = await client.call('moveThread', { threadId, cwd });
  if (others.length)
    toast(
      t('{count, plural, one {# other thread} other {# other threads}} in that folder moved too.', {
        count: others.length,
      }),
    );
}
