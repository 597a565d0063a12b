// These are the buttons and menu entries for rewind, fork and import. Their dialogs load on demand.

import { GitFork, Import, Pencil, SquareTerminal, Undo2 } from 'lucide-react';
import type { ThreadSummary, Turn } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { openWhenCreated } from '../shell/routes.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { IconButton } from '../ui/Button.tsx';
import { onDemand } from '../ui/on-demand.tsx';
import { attempt } from '../ui/Toasts.tsx';

export const IMPORT = {
  label: t('Import sessions'),
  icon: Import,
  run: () => attempt(import('./ImportDialog.tsx').then(({ showImport }) => showImport())),
};

const undo = (threadId: string) => attempt(import('./Undo.tsx').then(({ showUndo }) => showUndo(threadId)));
const RewindNote = onDemand(async () => (await import('./RewindNote.tsx')).RewindNote);

/** Offers to undo the latest rewind until two more turns have started. The thread's menu always offers it. */
export function RecentRewind() {
  const { threadId } = useOpenThread();
  const rewind = useThread(({ lastRewind, turns, worktree }) => {
    if (worktree?.removed) return undefined;
    const isRecent = lastRewind?.state === 'done' && (turns.at(-2)?.startedAt ?? 0) < lastRewind.at;
    return isRecent || lastRewind?.state === 'failed' ? lastRewind : undefined;
  });
  return rewind ? <RewindNote {...{ threadId, rewind }} undo={() => undo(threadId)} /> : null;
}

export const historyActions = (thread: ThreadSummary) => [
  ...(thread.lastRewind
    ? [
        {
          label: thread.lastRewind.isDiscard ? t('Undo a discard') : t('Undo a rewind'),
          icon: Undo2,
          run: () => undo(thread.id),
        },
      ]
    : []),
  { label: t('Fork thread'), icon: GitFork, run: () => attempt(fork(thread.id)) },
  {
    label: t("Open in the agent's terminal"),
    icon: SquareTerminal,
    run: () => attempt(import('./Resume.tsx').then(({ showResume }) => showResume(thread))),
  },
];

function fork(threadId: string, turnId?: string): Promise<void> {
  return openWhenCreated(withTrust({ threadId }, () => client.call('forkThread', { threadId, turnId })));
}

export function TurnActions({ turn: { id, origin } }: { turn: Turn }) {
  const open = useOpenThread();
  const rewind = (edits: boolean) =>
    attempt(import('./Rewind.tsx').then(({ showRewind }) => showRewind(open, id, edits)));
  return (
    <>
      {origin === 'user' && (
        <IconButton className="small" icon={Pencil} label={t('Edit and resend')} onClick={() => rewind(true)} />
      )}
      <IconButton
        className="small"
        icon={Undo2}
        label={t('Rewind to before this turn')}
        onClick={() => rewind(false)}
      />
      <IconButton
        className="small"
        icon={GitFork}
        label={t('Fork from here')}
        onClick={() => attempt(fork(open.threadId, id))}
      />
    </>
  );
}
