// Shows above the composer how the thread's branch stands, and how its merge is going.

import { Archive, ArrowDownToLine, GitBranch, GitMerge, Wrench, X } from 'lucide-react';
import { useEffect, useState } from 'react';
import { describeMerge } from '../../client/merge.ts';
import type { Merge } from '../../protocol/merge.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { Output } from '../code/Output.tsx';
import { client } from '../connection/daemon.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t, tx } from '../language/text.ts';
import { archive } from '../thread/actions.tsx';
import { checkoutChanges } from '../thread/checkout-changes.ts';
import { useSummary } from '../thread/summary.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { useSeconds } from '../ui/clock.tsx';
import { clearFormDraft, readFormDraft } from '../ui/form-drafts.ts';
import { revealed } from '../ui/format.ts';
import { useAsync, useIsPageVisible } from '../ui/hooks.ts';
import { Sentence } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import * as actions from './actions.ts';
import { openMerge } from './open.ts';
import { BranchWord, Conflicts, FileNames } from './parts.tsx';
import { useBranchStanding } from './standing.ts';

export function BranchNote() {
  const thread = useSummary();
  return thread && <Note thread={thread} />;
}

function Note({ thread }: { thread: ThreadSummary }) {
  const { id: threadId, merge, branchStatus } = thread;
  const { isShown, isUnderWay, isBusy, failed, hasWork, dismiss } = useBranchStanding(thread);
  const wantsDetails = useIsPageVisible() && !isBusy && !isUnderWay;
  const [round, setRound] = useState(0);
  const { value, loading } = useAsync(
    () => (wantsDetails ? client.call('getBranchStatus', { threadId, others: 'recent' }) : undefined),
    [threadId, wantsDetails, JSON.stringify(branchStatus), useStore(checkoutChanges), round],
  );
  const details = loading ? undefined : value;
  const isMerged = merge?.goal === 'merge' && merge.state === 'done';
  useEffect(() => (isMerged ? clearFormDraft(actions.messageKey(threadId)) : undefined), [isMerged, threadId]);

  const { state, behind = 0, base, uncommitted } = branchStatus ?? {};
  if (!isShown) return null;
  const mayUpdate = !isUnderWay && behind > 0 && state !== 'merged';
  const isFixable = failed?.problem && failed.problem.kind !== 'other';
  // The state does not say `merged` while there are files that the check has left.
  const hasWorkLeft = isMerged && hasWork && !branchStatus?.ahead && thread.updatedAt <= (merge.endedAt ?? 0);
  const notes = isUnderWay || failed || hasWorkLeft || (isMerged && state === 'merged') ? merge?.notes : undefined;
  // An update commits what is uncommitted, so it is bound to the files that are shown.
  const update = (resolve: boolean) =>
    actions.update({ threadId, resolve, version: details?.version }).finally(() => setRound(round + 1));
  return (
    <section className="branch-note" aria-label={t('Branch')}>
      <header>
        <GitBranch />
        <span className="grow" role="status">
          <BranchWord thread={thread} />
        </span>
        {failed && <IconButton className="small" icon={X} label={t('Dismiss')} onClick={() => dismiss(failed.id)} />}
        <div className="actions">
          {isUnderWay && (
            <Button className="small" onClick={() => attempt(client.call('cancelMerge', { threadId }))}>
              {merge?.goal === 'update' ? t('Cancel update') : t('Cancel merge')}
            </Button>
          )}
          {(isFixable || (mayUpdate && state === 'conflict')) && (
            <Button
              className="small"
              icon={Wrench}
              onClick={() => attempt(isFixable ? retryWithAgent(threadId, failed) : update(true))}
            >
              {isFixable && failed.goal === 'merge'
                ? t('Have the agent fix and merge')
                : t('Have the agent resolve it')}
            </Button>
          )}
          {mayUpdate && state !== 'conflict' && (
            <Button className="small" icon={ArrowDownToLine} onClick={() => attempt(update(false))}>
              {t('Update from {base}', { base: revealed(base ?? '') })}
            </Button>
          )}
          {!isUnderWay && hasWork && (
            <Button className="small" icon={GitMerge} onClick={() => openMerge(thread)}>
              {t('Merge…')}
            </Button>
          )}
          {!isUnderWay && state === 'merged' && (
            <Button className="small" icon={Archive} onClick={() => attempt(archive(thread))}>
              {t('Archive')}
            </Button>
          )}
        </div>
      </header>
      <div className="branch-details">
        {failed && (
          <p role="alert" className="problem toned tone-bad">
            {revealed(describeMerge(failed))}. <Sentence text={failed.problem?.message ?? ''} hasLinks={false} />
          </p>
        )}
        {merge?.state === 'resolving' && <p>{fromDaemon(merge.problem?.message ?? '')}</p>}
        {hasWorkLeft && <p>{t('The last merge into {base} succeeded.', { base: revealed(merge.base) })}</p>}
        {notes?.map((text) => (
          <p key={text}>{revealed(text)}</p>
        ))}
        {!isUnderWay && details && <Conflicts details={details} withBase={failed?.problem?.kind !== 'conflict'} />}
        {mayUpdate && !!uncommitted && details && (
          <p>
            {t('An update first commits')} <FileNames files={details.uncommittedFiles} count={details.uncommitted} />
          </p>
        )}
      </div>
      {merge && (merge.state === 'checking' || failed?.problem?.kind === 'check') && (
        <CheckOutput threadId={threadId} merge={merge} />
      )}
    </section>
  );
}

function retryWithAgent(threadId: string, { goal, base, method, check }: Merge): Promise<unknown> {
  if (goal === 'update') return actions.update({ threadId, resolve: true, base });
  const message = readFormDraft<string>(actions.messageKey(threadId))?.trim() || undefined;
  return actions.merge({ threadId, resolve: true, base, method, check: check ?? false, message });
}

function CheckOutput({ threadId, merge: { id, state, check = '' } }: { threadId: string; merge: Merge }) {
  const isRunning = state === 'checking';
  const [isOpen, setIsOpen] = useState(false);
  const second = useSeconds(isRunning && isOpen);
  const { value } = useAsync(
    () => (isOpen ? client.call('getMerge', { threadId }) : undefined),
    [id, isOpen, isRunning && second],
  );
  return (
    <details onToggle={({ currentTarget }) => setIsOpen(currentTarget.open)}>
      <summary className="truncate">
        {tx('Output of {command}', { command: <span className="mono">{revealed(check)}</span> })}
      </summary>
      {value?.output && <Output text={value.output} live />}
    </details>
  );
}
