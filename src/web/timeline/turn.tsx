// These rows surround a turn's items. They show what started the turn, that it is running, and how it ended.

import { CircleAlert, CornerDownRight } from 'lucide-react';
import type { Activity, Failure, Turn } from '../../protocol/records.ts';
import { TurnActions } from '../history/entries.tsx';
import { locale } from '../language/choice.ts';
import { t } from '../language/text.ts';
import { submit } from '../outbox/outbox.ts';
import { TurnChangesLink } from '../review/entries.tsx';
import { LimitActions } from '../schedules/entries.tsx';
import { isBusy, useOpenThread, useThread } from '../thread/context.ts';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Elapsed, useSeconds } from '../ui/clock.tsx';
import { formatCost, formatDuration, formatTime } from '../ui/format.ts';
import { Dot, Sentence } from '../ui/marks.tsx';

export function Wake({ turn: { cause } }: { turn: Turn }) {
  const { pane } = useOpenThread();
  const taskId = cause?.taskIds[0];
  const text = cause && <Sentence text={cause.text} hasLinks={false} />;
  return (
    <h2>
      <CornerDownRight />
      <strong>{t('Continued by itself')}</strong>
      {taskId ? (
        <button
          type="button"
          className="truncate"
          title={t('Show the task')}
          onClick={() => pane.set({ kind: 'task', taskId })}
        >
          {text}
        </button>
      ) : (
        <span className="truncate">{text}</span>
      )}
    </h2>
  );
}

function describe(activity: Activity, now: number): string {
  switch (activity.kind) {
    case 'retrying': {
      const { attempt, maxAttempts, retryAt = 0, reason } = activity;
      const retrying =
        retryAt - now >= 1000
          ? t('Retrying in {duration}', { duration: formatDuration(retryAt - now) })
          : t('Retrying');
      if (!attempt) return t('{retrying}: {reason}', { retrying, reason });
      return maxAttempts
        ? t('{retrying} (attempt {attempt} of {maxAttempts}): {reason}', { retrying, attempt, maxAttempts, reason })
        : t('{retrying} (attempt {attempt}): {reason}', { retrying, attempt, reason });
    }
    case 'rate_limited':
      return activity.resetsAt
        ? t('Rate limited until {time}: {reason}', { time: formatTime(activity.resetsAt), reason: activity.reason })
        : t('Rate limited: {reason}', { reason: activity.reason });
    case 'compacting':
      return t('Compacting the context');
    case 'silent':
      return t('No output for {duration}', { duration: formatDuration(now - activity.since) });
    case 'stopping':
      return t('Stopping');
  }
}

/** Shows that a turn is running. Without `since`, the agent has the message but has not begun the turn. */
export function Working({ since }: { since?: number }) {
  const activity = useThread((thread) => thread.activity);
  const isAsking = useThread(({ requests }) => requests.some(({ taskId }) => !taskId));
  const now = useSeconds(!!activity);
  const isTroubled = activity && activity.kind !== 'compacting' && activity.kind !== 'stopping';
  const word = isAsking ? t('Needs you') : activity ? describe(activity, now) : since ? t('Working') : t('Starting');
  return (
    <div className="turn-line">
      <Dot tone={isAsking || isTroubled ? 'waiting' : 'running'} pulse={!isAsking} />
      <span className="soft">{word}</span>
      {since && !activity && <Elapsed from={since} />}
    </div>
  );
}

export function TurnEnd({ turn }: { turn: Turn }) {
  const { status, startedAt, endedAt = startedAt, usage, items } = turn;
  const texts = items.flatMap((item) => (item.kind === 'text' ? [item.text] : []));
  const facts = [formatDuration(endedAt - startedAt), usage?.costUsd && formatCost(usage.costUsd)];
  return (
    <>
      {(status === 'failed' || status === 'interrupted') && <Failed turn={turn} />}
      <div className="turn-line">
        {status === 'cancelled' && <span className="badge">{t('Stopped')}</span>}
        <span className="figure" title={new Date(endedAt).toLocaleString(locale)}>
          {facts.filter(Boolean).join(' · ')}
        </span>
        <TurnChangesLink turn={turn} />
        {texts.length > 0 && <CopyButton label={t('Copy reply')} text={() => texts.join('\n\n')} />}
        <TurnActions turn={turn} />
      </div>
    </>
  );
}

const FAILURES: Record<Failure['code'], string> = {
  signed_out: t('The agent is signed out'),
  unknown_model: t('The model is not available'),
  usage_limit: t('A usage limit was reached'),
  agent_unavailable: t('The agent could not start'),
  agent_exited: t("The agent's process ended"),
  agent_error: t('The turn failed'),
};

function Failed({ turn: { id, status, failure, items } }: { turn: Turn }) {
  const { threadId } = useOpenThread();
  const isLast = useThread((thread) => thread.turns.at(-1)?.id === id && !isBusy(thread));
  const canContinue = useThread(({ heldMessages }) => !heldMessages) && isLast;
  // If the agent had begun work, ask it to continue. Sending the original message again could repeat that work.
  const hasBegun = items.some(({ kind }) => kind !== 'user' && kind !== 'notice');
  const asked = hasBegun ? undefined : items.find((item) => item.kind === 'user');
  // not translated: it is sent to the agent
  const continueTurn = () => submit({ threadId, text: asked?.text ?? 'Continue.', attachments: asked?.attachments });
  return (
    <div className="callout tone-bad">
      <CircleAlert />
      <p>
        <strong>
          {status === 'interrupted' ? t('The turn was interrupted') : FAILURES[failure?.code ?? 'agent_error']}
        </strong>
        <Sentence text={failure?.message ?? t('The next message resumes the session.')} />
        {failure?.resetsAt && ` ${t('It resets at {time}.', { time: formatTime(failure.resetsAt) })}`}
      </p>
      {canContinue && <Button onClick={continueTurn}>{asked ? t('Try again') : t('Continue')}</Button>}
      {isLast && failure?.code === 'usage_limit' && <LimitActions resetsAt={failure.resetsAt} />}
    </div>
  );
}
