import { Archive, ArchiveRestore, Mail, OctagonX, Pencil, Pin, PinOff, TextSearch, Trash2, Wrench } from 'lucide-react';
import { hasCode } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { isServing } from '../../protocol/is-serving.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { KEYS } from '../commands/keys.ts';
import { clearDraft } from '../composer/drafts.ts';
import { client } from '../connection/daemon.ts';
import { historyActions } from '../history/entries.tsx';
import { t } from '../language/text.ts';
import { mergeActions } from '../merge/open.ts';
import { DraftButton } from '../questions/entries.tsx';
import { commentsOf, NO_COMMENTS } from '../review/comments.ts';
import { showSearch } from '../search/Search.tsx';
import { closeThread } from '../shell/routes.ts';
import { toolsActions } from '../tools/entries.ts';
import { triggerActions } from '../triggers/entries.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, clearFormDraftsOf, useFormDraft } from '../ui/form-drafts.ts';
import type { MenuItem } from '../ui/Menu.tsx';
import { submitted } from '../ui/submitted.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { limitsAction } from '../unattended/entries.tsx';
import { showReadiness } from '../worktree/entries.tsx';
import { besideActions } from './beside.tsx';

export function updateThread(threadId: string, patch: Input<'updateThread'>): void {
  attempt(client.call('updateThread', { threadId, ...patch }));
}

/** A server is easy to forget, so the user is asked before one is ended. */
export function stopEverything(thread: ThreadSummary): void {
  const threadId = thread.id;
  const stop = () => client.call('stop', { threadId, scope: 'all' });
  if (!isServing(thread)) return attempt(stop());
  attempt(import('./Removal.tsx').then(async ({ confirmStop }) => (await confirmStop(threadId, 'all')) && stop()));
}

/** Returns the actions for a thread's menus and for the command palette. */
export function threadActions(thread: ThreadSummary): (MenuItem & { keys?: string })[] {
  const { id, pinned, archived } = thread;
  const stop = {
    label: t('Stop everything'),
    icon: OctagonX,
    keys: KEYS.stopEverything,
    run: () => stopEverything(thread),
  };
  return [
    ...(thread.status === 'idle' && !isServing(thread) ? [] : [stop]),
    { label: t('Search this thread'), icon: TextSearch, keys: KEYS.searchThread, run: () => showSearch(id) },
    ...besideActions(id),
    { label: t('Rename thread'), icon: Pencil, run: () => attempt(rename(thread)) },
    ...mergeActions(thread),
    ...triggerActions(thread),
    limitsAction(thread),
    ...toolsActions(thread),
    ...historyActions(thread),
    ...(thread.worktree && !thread.worktree.removed
      ? [{ label: t('Worktree setup…'), icon: Wrench, run: () => showReadiness(id) }]
      : []),
    {
      label: pinned ? t('Unpin thread') : t('Pin thread'),
      icon: pinned ? PinOff : Pin,
      run: () => updateThread(id, { pinned: !pinned }),
    },
    {
      label: t('Mark as unread'),
      icon: Mail,
      run() {
        closeThread(id);
        updateThread(id, { unread: true });
      },
    },
    archived
      ? { label: t('Restore thread'), icon: ArchiveRestore, run: () => updateThread(id, { archived: false }) }
      : { label: t('Archive thread'), icon: Archive, run: () => attempt(archive(thread)) },
    { label: t('Delete thread'), icon: Trash2, danger: true, run: () => attempt(remove(thread)) },
  ];
}

async function rename({ id, title: old }: ThreadSummary) {
  const key = `title.${id}`;
  const title = await showDialog<string>((close) => <Rename threadId={id} draftKey={key} title={old} close={close} />);
  if (title) await client.call('updateThread', { threadId: id, title });
  if (title !== undefined) clearFormDraft(key);
}

export async function archive({ id: threadId, machine }: ThreadSummary) {
  const { endings } = await client.call('previewArchive', { threadId });
  if (endings.length && !(await (await import('./Removal.tsx')).confirmArchive(endings))) return;
  const { worktree, keptWorktree } = await client.call('updateThread', { threadId, archived: true });
  let kept = keptWorktree;
  if (kept?.needsApproval) {
    const { withTeardown } = await import('./Removal.tsx');
    const { root } = kept;
    const removal = withTeardown((choice) => client.call('removeWorktree', { root, machine, ...choice }));
    kept = (await removal.catch(() => ({ keptWorktree }))).keptWorktree;
  }
  // Leaving the page closes its dialogs, so this comes after the question.
  closeThread(threadId);
  const outcome = kept
    ? t('Thread archived. Its worktree stays. {reason}', { reason: kept.reason })
    : worktree
      ? t('Thread archived. Its worktree is removed.')
      : t('Thread archived.');
  toast(outcome, {
    label: t('Undo'),
    run: () => updateThread(threadId, { archived: false }),
  });
}

async function remove(thread: ThreadSummary): Promise<void> {
  const { id: threadId, title } = thread;
  const [preview, { confirmDelete, withTeardown }] = await Promise.all([
    client.call('previewDelete', { threadId }),
    import('./Removal.tsx'),
  ]);
  const answer = await confirmDelete(title, preview);
  if (!answer) return;
  const discard = answer === 'discard' ? { worktree: answer, version: preview.worktree?.version } : undefined;
  try {
    const { versionsId } = preview;
    const { keptWorktree: kept, savedVersions } = await withTeardown((choice) =>
      client.call('deleteThread', { threadId, versionsId, ...discard, ...choice }),
    );
    if (savedVersions)
      toast(t('File versions from its undo history were saved in {savedVersions}.', { savedVersions }));
    if (kept) toast(t('The worktree stays, in {root}. {reason}', { root: kept.root, reason: kept.reason }));
  } catch (error) {
    if (!hasCode(error, 'files_changed')) throw error;
    toast(error.message);
    return remove(thread);
  }
  commentsOf(threadId).set(NO_COMMENTS);
  clearDraft(threadId);
  clearFormDraftsOf(threadId);
  closeThread(threadId);
}

interface RenameProps {
  threadId: string;
  draftKey: string;
  title: string;
  close(title?: string): void;
}

/** Cancel closes the dialog with an empty title, which tells the caller to discard what was typed. */
function Rename({ threadId, draftKey, title: old, close }: RenameProps) {
  const [title, setTitle] = useFormDraft(draftKey, old);
  return (
    <Dialog title={t('Rename thread')} onClose={close}>
      <form onSubmit={submitted(() => close(title.trim()))}>
        <input
          className="field"
          aria-label={t('Title')}
          data-autofocus
          maxLength={LIMITS.titleChars}
          value={title}
          onFocus={({ target }) => target.select()}
          onChange={({ target }) => setTitle(target.value)}
        />
        <DraftButton
          threadId={threadId}
          wanted={{ kind: 'title' }}
          isTyped={!['', old].includes(title)}
          fill={(drafted) => setTitle(drafted.title)}
        />
        <div className="actions">
          <Button onClick={() => close('')}>{t('Cancel')}</Button>
          <Button look="primary" type="submit" disabled={!title.trim()}>
            {t('Rename')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
