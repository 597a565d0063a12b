// Asks for confirmation before a thread is stopped, archived or deleted, and lists what would be stopped or lost.
import './removal.css';
import { useState } from 'react';
import { ENDING_LABELS, WORK_LABELS } from '../../client/removal.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Ending, WorktreeContents } from '../../protocol/removal.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { withApproval } from '../project/approval.ts';
import { Confirm } from '../ui/Confirm.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { revealed } from '../ui/format.ts';

/** Runs `action`, and asks for approval of the teardown command if it needs that. */
export function withTeardown<Result>(
  action: (choice: { teardown?: string; skipTeardown?: boolean }) => Promise<Result>,
) {
  return withApproval({ name: 'teardown', isOptional: true }, (teardown) =>
    action(teardown === false ? { skipTeardown: true } : { teardown }),
  );
}

export function confirmArchive(endings: Ending[]) {
  const hasMessages = endings.some(({ kind }) => kind === 'message' || kind === 'schedule');
  return showDialog<true>((close) => (
    <Confirm title={t('Archive this thread?')} verb={t('Stop and archive')} close={close} agree={() => close(true)}>
      <p>
        {hasMessages
          ? t('Archiving stops what is running, and sends none of these messages while the thread is archived.')
          : t('This ends:')}
      </p>
      <List label={t('What would end')} labels={ENDING_LABELS} entries={endings} />
    </Confirm>
  ));
}

/** With scope `agent`, this offers to stop what is in the way of another action. It is false if nothing would end. */
export async function confirmStop(threadId: string, scope: 'agent' | 'all') {
  const { endings } = await client.call('previewStop', { threadId, scope });
  if (!endings.length) return scope === 'all';
  const [title, verb] =
    scope === 'all'
      ? [t('Stop everything?'), t('Stop everything')]
      : [t('Stop what is in the way?'), t('Stop and continue')];
  return showDialog<true>((close) => (
    <Confirm {...{ title, verb, close }} agree={() => close(true)}>
      <Endings endings={endings} />
    </Confirm>
  ));
}

export function Endings({ endings }: { endings: Ending[] }) {
  return (
    <>
      <p>{t('This ends:')}</p>
      <List label={t('What would end')} labels={ENDING_LABELS} entries={endings} />
    </>
  );
}

export function confirmDelete(title: string, preview: Output<'previewDelete'>) {
  return showDialog<'delete' | 'discard'>((close) => <Delete title={title} {...preview} close={close} />);
}

type DeleteProps = Output<'previewDelete'> & { title: string; close(answer?: 'delete' | 'discard'): void };

function Delete({ title, endings, worktree, close }: DeleteProps) {
  const [discards, setDiscards] = useState(false);
  return (
    <Confirm
      title={t('Delete this thread?')}
      verb={t('Delete')}
      close={close}
      agree={() => close(discards ? 'discard' : 'delete')}
    >
      <p>
        {endings.length
          ? t('This deletes the history of “{title}” permanently, and ends the following.', { title })
          : t('This deletes the history of “{title}” permanently.', { title })}
      </p>
      <List label={t('What would end')} labels={ENDING_LABELS} entries={endings} />
      <p>{worktreeOutcome(worktree, discards)}</p>
      {!!worktree?.work.length && (
        <>
          <List
            label={t('Work in the worktree')}
            labels={WORK_LABELS}
            entries={worktree.work}
            more={worktree.unlisted}
          />
          <label className="check">
            <input type="checkbox" checked={discards} onChange={({ target }) => setDiscards(target.checked)} />
            {t('Discard that work too')}
          </label>
        </>
      )}
    </Confirm>
  );
}

function worktreeOutcome(worktree: WorktreeContents | undefined, discards: boolean): string {
  if (!worktree) return t('Files in its folder stay.');
  if (worktree.keepsBranch && (discards || !worktree.reason))
    return discards
      ? t('Its worktree is deleted too, with this work that exists only there. The branch {branch} stays.', {
          branch: worktree.branch,
        })
      : t('Its worktree is deleted too. The branch {branch} stays.', { branch: worktree.branch });
  if (!worktree.reason) return t('Its worktree and branch are deleted too. They hold no work that exists only there.');
  if (!worktree.work.length) return t('Its worktree stays. {reason}', { reason: worktree.reason });
  return discards
    ? t('Its worktree and branch are deleted, with this work that exists only there.')
    : t('Its worktree and branch stay, because of this work that exists only there.');
}

interface ListProps<Kind extends string> {
  label: string;
  labels: Record<Kind, string>;
  entries: { kind: Kind; name: string }[];
  more?: number;
}

export function List<Kind extends string>({ label, labels, entries, more }: ListProps<Kind>) {
  if (!entries.length) return null;
  return (
    <ul className="removal-list" aria-label={label}>
      {[...entries.entries()].map(([at, { kind, name }]) => (
        <li key={at}>
          <span className="muted">{labels[kind]}</span> {revealed(name)}
        </li>
      ))}
      {!!more && <li className="muted">{t('And {more, number} more', { more })}</li>}
    </ul>
  );
}
