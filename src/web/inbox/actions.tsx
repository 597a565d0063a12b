// Acts on one row or on several. Each action resolves to whether it went ahead.
import type { ReactNode } from 'react';
import { hasCode, messageOf } from '../../protocol/errors.ts';
import type { Answer, ThreadSummary } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { archive as archiveOne, updateThread } from '../thread/actions.tsx';
import { Button } from '../ui/Button.tsx';
import { Confirm } from '../ui/Confirm.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { placeName } from '../ui/format.ts';
import { Sentence, Status } from '../ui/marks.tsx';
import { toast } from '../ui/Toasts.tsx';
import { Approval } from './Approval.tsx';
import { projectKey } from './filter.ts';

interface Outcome {
  thread: ThreadSummary;
  note?: string;
  hasFailed?: boolean;
}

interface Wording {
  /** The state of a thread for which the action succeeded. */
  word: string;
  /** Said if it succeeded for all. */
  summary?: string;
  /** Said if what the row showed is over. */
  tooLate?: string;
  undo?(threadId: string): void;
}

/**
 * All calls begin at once, so that a silent machine holds up no other, and taking the action back covers them all.
 * If the outcomes differ, each thread's is listed.
 */
async function forEach(
  threads: ThreadSummary[],
  { word, summary, tooLate, undo }: Wording,
  work: (thread: ThreadSummary) => Promise<string | undefined>,
): Promise<true> {
  const outcomes = await Promise.all(
    threads.map((thread) =>
      work(thread).then(
        (note): Outcome => ({ thread, note }),
        (error): Outcome => ({
          thread,
          note: (hasCode(error, 'already_closed') && tooLate) || messageOf(error),
          hasFailed: true,
        }),
      ),
    ),
  );
  const noted = outcomes.find(({ note }) => note);
  const run = () => {
    for (const { id } of threads) undo?.(id);
  };
  if (noted && threads.length > 1) void showOutcomes(outcomes, word);
  else if (noted?.note) toast(noted.note);
  else if (summary) toast(summary, undo && { label: t('Undo'), run });
  return true;
}

function PerThread({ entries }: { entries: [ThreadSummary, ReactNode][] }) {
  return (
    <ul className="bare-list boxed inbox-outcomes">
      {entries.map(([thread, content]) => (
        <li key={thread.id}>
          <p>
            <strong>{thread.title}</strong> <span className="muted">{placeName(thread)}</span>
          </p>
          {content}
        </li>
      ))}
    </ul>
  );
}

function showOutcomes(outcomes: Outcome[], word: string) {
  const entries = outcomes.map(({ thread, note = '', hasFailed }): [ThreadSummary, ReactNode] => [
    thread,
    <p key={thread.id}>
      <Status word={hasFailed ? t('Failed') : word} tone={hasFailed ? 'bad' : 'good'} /> <Sentence text={note} />
    </p>,
  ]);
  return showDialog((close) => (
    <Dialog title={t('Results')} onClose={close}>
      <PerThread entries={entries} />
    </Dialog>
  ));
}

function answer(threads: ThreadSummary[], decision: Answer['decision'], wording: Wording) {
  return forEach(
    threads,
    { ...wording, tooLate: t('That request was already answered or withdrawn.') },
    async ({ id: threadId, approval }) =>
      void (await client.call('answerRequest', { threadId, requestId: approval?.id ?? '', decision })),
  );
}

export const allowShown = (threads: ThreadSummary[]) => answer(threads, 'allow', { word: t('Allowed') });

/** A selected row may be out of view, or may ask for something else by now, so the commands are shown again. */
export async function allow(threads: ThreadSummary[]) {
  const count = threads.length;
  const isAgreed = await showDialog<true>((close) => (
    <Dialog
      title={t('{count, plural, one {Allow this command?} other {Allow these # commands?}}', { count })}
      onClose={close}
    >
      <PerThread entries={threads.map((thread) => [thread, <Approval key={thread.id} thread={thread} />])} />
      <div className="actions">
        <Button onClick={() => close()}>{t('Cancel')}</Button>
        <Button look="primary" type="submit" onClick={() => close(true)}>
          {t('Allow each once')}
        </Button>
      </div>
    </Dialog>
  ));
  const summary = t('{count, plural, one {# command} other {# commands}} allowed.', { count });
  return isAgreed && answer(threads, 'allow', { word: t('Allowed'), summary });
}

export const deny = (threads: ThreadSummary[]) => answer(threads, 'deny', { word: t('Denied') });

export function dismiss(threads: ThreadSummary[]) {
  const summary = t('{count, plural, one {# thread} other {# threads}} marked as done.', { count: threads.length });
  const undo = (threadId: string) =>
    updateThread(threadId, { dismissed: false, unread: threads.find(({ id }) => id === threadId)?.unread });
  return forEach(
    threads,
    {
      word: t('Done'),
      summary,
      undo,
      tooLate: t('Something new has happened in that thread, so it is not marked as done.'),
    },
    async ({ id: threadId, updatedAt }) =>
      void (await client.call('updateThread', { threadId, dismissed: true, ifUpdatedAt: updatedAt })),
  );
}

/** Each project has its own base, check and queue, and so its own dialog. */
export async function merge(threads: ThreadSummary[]) {
  const { showMerge } = await import('../merge/MergeDialog.tsx');
  for (const key of new Set(threads.map(projectKey))) {
    const [first, ...others] = threads.filter((thread) => projectKey(thread) === key);
    if (first && !(await showMerge(first, !others.length, others))) return false;
  }
  return true;
}

export async function archive(threads: ThreadSummary[]) {
  const [only, second] = threads;
  if (only && !second) return archiveOne(only).then(() => true);
  const previews = await Promise.allSettled(threads.map(({ id }) => client.call('previewArchive', { threadId: id })));
  const { Endings } = await import('../thread/Removal.tsx');
  const ending = threads.flatMap((thread, at): [ThreadSummary, ReactNode][] => {
    const preview = previews[at];
    const endings = preview?.status === 'fulfilled' ? preview.value.endings : [];
    return endings.length ? [[thread, <Endings key={thread.id} endings={endings} />]] : [];
  });
  const count = threads.length;
  const ask = (close: (answer?: true) => void) => (
    <Confirm
      title={t('Archive {count, number} threads?', { count })}
      verb={t('Stop and archive')}
      close={close}
      agree={() => close(true)}
    >
      <PerThread entries={ending} />
    </Confirm>
  );
  if (ending.length && !(await showDialog<true>(ask))) return false;
  const summary = t('{count, number} threads archived.', { count });
  const undo = (threadId: string) => updateThread(threadId, { archived: false });
  const latest = new Map<string, Promise<unknown>>();
  return forEach(threads, { word: t('Archived'), summary, undo }, async (thread) => {
    // Without its preview, the user has not seen what archiving this thread would end.
    const preview = previews[threads.indexOf(thread)];
    if (preview?.status === 'rejected') throw preview.reason;
    // A project's threads take turns, because they can share a worktree, which goes with the last of them.
    const archiving = Promise.allSettled([latest.get(projectKey(thread))]).then(() =>
      client.call('updateThread', { threadId: thread.id, archived: true }),
    );
    latest.set(projectKey(thread), archiving);
    const { keptWorktree } = await archiving;
    return keptWorktree && t('Its worktree stays. {reason}', { reason: keptWorktree.reason });
  });
}
