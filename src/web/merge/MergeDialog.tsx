// Chooses which of a project's worktrees go into the merge queue, and how.

import { useEffect, useState } from 'react';
import { isAgentDone } from '../../client/merge.ts';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import type { BranchDetails, MergeMethod } from '../../protocol/merge.ts';
import { COMMAND_WARNING, PROJECT_FILE } from '../../protocol/project-commands.ts';
import type { ThreadSummary } from '../../protocol/records.ts';
import { client, threadList } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { DraftButton, wholeText } from '../questions/DraftButton.tsx';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { useFormDraft } from '../ui/form-drafts.ts';
import { projectOf, revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { submitted } from '../ui/submitted.ts';
import { attempt, toast } from '../ui/Toasts.tsx';
import { merge, messageKey } from './actions.ts';
import { BranchWord, Conflicts, FileNames } from './parts.tsx';

const METHODS: Record<MergeMethod, string> = { merge: t('Merge commit'), squash: t('Squash'), rebase: t('Rebase') };

/** With `isAlone`, the project's other threads are not offered. Those in `also` start ticked. It is true once queued. */
export function showMerge(thread: ThreadSummary, isAlone: boolean, also: ThreadSummary[] = []) {
  return showDialog<true>((close) => (
    <MergeDialog first={thread} {...{ isAlone, also }} close={() => close()} done={() => close(true)} />
  ));
}

interface Props {
  first: ThreadSummary;
  isAlone: boolean;
  also: ThreadSummary[];
  close(): void;
  done(): void;
}

function MergeDialog({ first, isAlone, also, close, done }: Props) {
  const all = useStore(threadList, ({ threads }) => threads) ?? [];
  const isOffered = (thread: ThreadSummary) =>
    thread.worktree &&
    thread.machine === first.machine &&
    projectOf(thread) === projectOf(first) &&
    thread.worktree.root !== first.worktree?.root &&
    thread.branchStatus?.state !== 'merged';
  const others = isAlone ? [] : all.filter(isOffered).sort((a, b) => a.createdAt - b.createdAt);
  const threads = [all.find(({ id }) => id === first.id) ?? first, ...others];
  const [ticked, setTicked] = useState([first, ...also].map(({ id }) => id));
  const chosen = ticked.flatMap((id) => threads.find((thread) => thread.id === id && !isQueued(thread)) ?? []);
  const [shown, setShown] = useState<Record<string, BranchDetails | undefined>>({});
  const [method, setMethod] = useFormDraft<MergeMethod>(`merge-method.${projectOf(first)}`, 'merge');
  const [chosenResolve, setResolve] = useState<boolean>();
  const [message, setMessage] = useFormDraft(messageKey(chosen[0]?.id ?? first.id), '');
  const [base, setBase] = useState<string>();
  const [round, setRound] = useState(0);
  const [isWorking, setIsWorking] = useState(false);
  const [problem, setProblem] = useState<string>();
  const known = chosen.flatMap(({ id }) => shown[id] ?? []);
  // Without the agent, a merge with a known conflict could only fail.
  const resolve = chosenResolve ?? known.some(({ state }) => state === 'conflict');
  const checks = [...new Set(known.flatMap(({ check }) => check ?? []))];
  const bases = [...new Set(known.map(({ into, base }) => into ?? base))];
  // A draft describes the uncommitted work, so it is offered only if that is all the work.
  const toDraft = chosen.length === 1 && known[0]?.uncommitted && !known[0].ahead ? chosen[0] : undefined;

  async function queueAll(): Promise<void> {
    let declined: false | undefined;
    setIsWorking(true);
    try {
      for (const thread of chosen) {
        const threadId = thread.id;
        const { version, check } = shown[threadId] ?? {};
        const text = (chosen.length === 1 && message.trim()) || undefined;
        // A working agent's files are still changing, and are merged as it leaves them.
        const bound = isAgentDone(thread) ? version : undefined;
        const queued = await merge({ threadId, base, method, resolve, message: text, version: bound, check: declined });
        if (check && !queued.check) declined = false;
      }
      done();
      if (chosen.length > 1) toast(t('{count} threads are in the merge queue.', { count: chosen.length }));
    } catch (error) {
      setProblem(messageOf(error));
      if (hasCode(error, 'files_changed')) setRound(round + 1);
    } finally {
      setIsWorking(false);
    }
  }
  return (
    <Dialog
      title={bases.length ? t('Merge into {base}', { base: revealed(bases.join(', ')) }) : t('Merge')}
      className="wide-dialog"
      onClose={close}
    >
      <form onSubmit={submitted(() => attempt(queueAll()))}>
        <ul className="bare-list boxed merge-threads" aria-label={t('Threads to merge')}>
          {threads.map((thread) => (
            <Row
              key={thread.id}
              thread={thread}
              place={chosen.indexOf(thread) + 1}
              isNumbered={chosen.length > 1}
              round={round}
              base={base}
              onBase={setBase}
              onTick={(isTicked) =>
                setTicked([...ticked.filter((id) => id !== thread.id), ...(isTicked ? [thread.id] : [])])
              }
              onShown={setShown}
            />
          ))}
        </ul>
        <div className="merge-methods" role="radiogroup" aria-label={t('Method')}>
          {Object.entries(METHODS).map(([value, label]) => (
            <label key={value} className="check">
              <input
                type="radio"
                name="method"
                checked={value === method}
                onChange={() => setMethod(value as MergeMethod)}
              />
              {label}
            </label>
          ))}
        </div>
        {chosen.length === 1 && (
          <textarea
            className="field"
            aria-label={t('Commit message')}
            placeholder={t("Commit message (default: the thread's title)")}
            rows={2}
            value={message}
            onChange={({ target }) => setMessage(target.value)}
          />
        )}
        {toDraft && (
          <DraftButton
            key={toDraft.id}
            threadId={toDraft.id}
            wanted={{ kind: 'commit' }}
            isTyped={message.trim() !== ''}
            fill={(drafted) => setMessage(wholeText(drafted))}
          />
        )}
        <label className="check">
          <input type="checkbox" checked={resolve} onChange={({ target }) => setResolve(target.checked)} />
          {t('Wake the agent to fix a conflict or a failed check')}
        </label>
        {known.length > 0 && (
          <p className="muted">
            {checks.length ? (
              <>
                {tx('<code>{command}</code> must pass first.', { command: revealed(checks.join(', ')) })}{' '}
                {COMMAND_WARNING}
              </>
            ) : (
              tx('No check will run. To have one, put a <code>check</code> command in <code>{file}</code>.', {
                file: PROJECT_FILE,
              })
            )}{' '}
            {t('Nothing is pushed.')}
          </p>
        )}
        <Problem text={problem} />
        <div className="actions">
          <Button onClick={close}>{t('Cancel')}</Button>
          <Button look="primary" type="submit" disabled={isWorking || !chosen.length || known.length < chosen.length}>
            {chosen.length > 1
              ? t('Merge {count, plural, one {# thread} other {# threads}}', { count: chosen.length })
              : t('Merge')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

const isQueued = ({ merge: own }: ThreadSummary) => !!own && !own.endedAt;

interface RowProps {
  thread: ThreadSummary;
  /** From 1 in the order of the queue, or 0 if it is not chosen. */
  place: number;
  isNumbered: boolean;
  round: number;
  /** The branch that the user has named in place of the threads' own bases. */
  base?: string;
  onBase(base?: string): void;
  onTick(isTicked: boolean): void;
  onShown(change: (all: Record<string, BranchDetails | undefined>) => Record<string, BranchDetails | undefined>): void;
}

function Row({ thread, place, isNumbered, round, base, onBase, onTick, onShown }: RowProps) {
  const { id: threadId, title, status } = thread;
  const isChosen = place > 0;
  const {
    value: details,
    error,
    loading,
  } = useAsync(
    () => (isChosen ? client.call('getBranchStatus', { threadId, base, others: 'recent' }) : undefined),
    [isChosen, round, status, base],
  );
  // A worktree has no base if that branch was deleted, or if it started from a commit.
  const [hadError, setHadError] = useState(false);
  if (error && !hadError) setHadError(true);
  const current = loading || error ? undefined : details;
  useEffect(() => onShown((all) => ({ ...all, [threadId]: current })), [onShown, threadId, current]);
  return (
    <li>
      <label className="check">
        <input
          type="checkbox"
          checked={isChosen}
          disabled={isQueued(thread)}
          onChange={({ target }) => onTick(target.checked)}
        />
        <span className="grow">
          {isChosen && isNumbered && <span className="muted figure">{place}. </span>}
          {title}
        </span>
        <BranchWord thread={thread} />
      </label>
      {isChosen && (
        <div className="branch-details">
          <Problem text={error} />
          {hadError && (
            <input
              className="field mono"
              aria-label={t('Base branch')}
              placeholder={t('Base branch, such as main')}
              autoCapitalize="none"
              value={base ?? ''}
              onChange={({ target }) => onBase(target.value.trim() || undefined)}
            />
          )}
          {!isAgentDone(thread) && (
            <p>{t('It is merged when its agent is done, with all that it has written by then.')}</p>
          )}
          {!!details?.uncommitted && (
            <p>
              {t('First commits')} <FileNames files={details.uncommittedFiles} count={details.uncommitted} />
            </p>
          )}
          {details && <Conflicts details={details} />}
        </div>
      )}
    </li>
  );
}
