// The ways into rewind, fork and import. Their dialogs load on demand.
import { GitFork, Import, Pencil, SquareTerminal, Undo2 } from 'lucide-react';
import type { ThreadSummary, Turn } from '../../protocol/records.ts';
import { client } from '../session/daemon.ts';
import { openThread } from '../shell/routes.ts';
import { useOpenThread } from '../thread/context.ts';
import { withTrust } from '../trust/trust.tsx';
import { IconButton } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';

export const IMPORT = {
  label: 'Import sessions',
  icon: Import,
  run: () => attempt(import('./ImportDialog.tsx').then(({ showImport }) => showImport())),
};

export const historyActions = (thread: ThreadSummary) => [
  { label: 'Fork thread', icon: GitFork, run: () => attempt(fork(thread.id)) },
  {
    label: "Resume in the agent's terminal",
    icon: SquareTerminal,
    run: () => attempt(import('./Resume.tsx').then(({ showResume }) => showResume(thread))),
  },
];

async function fork(threadId: string, turnId?: string): Promise<void> {
  openThread((await withTrust({ threadId }, () => client.call('forkThread', { threadId, turnId }))).id);
}

export function TurnActions({ turn: { id, origin } }: { turn: Turn }) {
  const open = useOpenThread();
  const rewind = (edits: boolean) =>
    attempt(import('./Rewind.tsx').then(({ showRewind }) => showRewind(open, id, edits)));
  return (
    <>
      {origin === 'user' && (
        <IconButton className="small" icon={Pencil} label="Edit and resend" onClick={() => rewind(true)} />
      )}
      <IconButton className="small" icon={Undo2} label="Rewind to before this turn" onClick={() => rewind(false)} />
      <IconButton
        className="small"
        icon={GitFork}
        label="Fork from here"
        onClick={() => attempt(fork(open.threadId, id))}
      />
    </>
  );
}
