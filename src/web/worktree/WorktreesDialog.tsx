// Lists the worktrees on each machine, and removes them.
import '../remote/dialogs.css';
import './readiness.css';
import { useState } from 'react';
import { WORK_LABELS } from '../../client/removal.ts';
import { sizeText, WORKTREE_STATES } from '../../client/worktrees.ts';
import type { ListedWorktree } from '../../protocol/worktrees.ts';
import { client } from '../connection/daemon.ts';
import { locale } from '../language/choice.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { useMachines } from '../remote/machines.tsx';
import { List, withTeardown } from '../thread/Removal.tsx';
import { Button } from '../ui/Button.tsx';
import { Confirm } from '../ui/Confirm.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { baseName, revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem, Status, type Tone } from '../ui/marks.tsx';
import { attempt, toast } from '../ui/Toasts.tsx';

const TONES: Record<ListedWorktree['state'], Tone> = {
  busy: 'running',
  kept: 'bad',
  has_work: 'waiting',
  unmerged: 'waiting',
  merged: 'good',
};

export const show = () => showDialog((close) => <WorktreesDialog close={close} />);

function WorktreesDialog({ close }: { close(): void }) {
  const machines = useMachines();
  return (
    <Dialog title={t('Worktrees')} className="remote" onClose={close}>
      <p className="muted">
        {t('Removing a worktree archives its threads and keeps its branch. Restoring a thread brings it back.')}
      </p>
      <OnMachine />
      {machines.map(({ name }) => (
        <OnMachine key={name} machine={name} />
      ))}
    </Dialog>
  );
}

function OnMachine({ machine }: { machine?: string }) {
  const hasOthers = useMachines().length > 0;
  const [removals, setRemovals] = useState(0);
  const { value, error } = useAsync(() => client.call('listWorktrees', { machine, sizes: false }), [removals]);
  // Sizes take longer to count, so they are filled in afterwards.
  const sized = useAsync(() => value && client.call('listWorktrees', { machine }), [!value]).value;
  const merged = value?.worktrees.filter(({ state }) => state === 'merged') ?? [];
  const remove = (chosen: ListedWorktree[]) =>
    attempt(removeAll(chosen, machine).finally(() => setRemovals((count) => count + 1)));
  return (
    <section className="worktrees" aria-label={machine ?? t('This machine')}>
      {hasOthers && <strong>{machine ?? t('This machine')}</strong>}
      {error ? (
        <Problem text={error} />
      ) : (
        !value?.worktrees.length && <p>{value ? t('There are no worktrees.') : t('Loading…')}</p>
      )}
      {!!value?.worktrees.length && (
        <ul className="bare-list boxed remote-list">
          {value.worktrees.map((worktree) => {
            const { root, state, threads, branch, project, reason } = worktree;
            const titles = threads.map(({ title, archived }) =>
              archived ? t('{title} (archived)', { title }) : title,
            );
            const size = sizeText(sized?.worktrees.find((each) => each.root === root)?.bytes, locale);
            return (
              <li key={root}>
                <div>
                  <strong>{titles.join(', ') || t('No thread')}</strong>
                  <Status tone={TONES[state]} word={WORKTREE_STATES[state]} />
                  <span className="muted" title={root}>
                    {revealed([size, baseName(project), branch, reason].filter(Boolean).join(' · '))}
                  </span>
                </div>
                {state !== 'busy' && state !== 'kept' && (
                  <Button onClick={() => remove([worktree])}>{t('Remove…')}</Button>
                )}
              </li>
            );
          })}
        </ul>
      )}
      {merged.length > 1 && (
        <div className="actions">
          <Button onClick={() => remove(merged)}>{t('Remove {count} merged…', { count: merged.length })}</Button>
        </div>
      )}
    </section>
  );
}

async function removeAll(chosen: ListedWorktree[], machine?: string): Promise<void> {
  const isAgreed = await showDialog<true>((close) => (
    <Confirm
      title={t('Remove {count, plural, one {# worktree} other {# worktrees}}?', { count: chosen.length })}
      verb={chosen.some(({ work }) => work.length) ? t('Discard work and remove') : t('Remove')}
      close={close}
      agree={() => close(true)}
    >
      {chosen.map(({ root, work, unlisted }) => (
        <div key={root} className="worktrees">
          <p className="mono">{revealed(root)}</p>
          {work.length > 0 && <p>{t('This work exists only there, and is deleted permanently:')}</p>}
          <List label={t('Work in the worktree')} labels={WORK_LABELS} entries={work} more={unlisted} />
        </div>
      ))}
    </Confirm>
  ));
  for (const { root, work, version } of isAgreed ? chosen : []) {
    const input = { root, machine, version: work.length ? version : undefined };
    const { keptWorktree: kept } = await withTeardown((choice) =>
      client.call('removeWorktree', { ...input, ...choice }),
    );
    if (!kept) continue;
    const skip = () => attempt(client.call('removeWorktree', { ...input, skipTeardown: true }));
    const action = kept.teardownFailed ? { label: t('Remove without it'), run: skip } : undefined;
    toast(t('The worktree stays, in {root}. {reason}', { root: kept.root, reason: fromDaemon(kept.reason) }), action);
  }
}
