import { ChevronRight } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { ThreadSummary } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { stopEverything } from '../thread/actions.tsx';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Button } from '../ui/Button.tsx';
import { useIsNarrow } from '../ui/hooks.ts';

import { TaskTree, useTurnRecords } from './TaskTree.tsx';
import { currentTasks } from './tree.ts';

/** Returns the running tasks, and those that have ended since the user's last turn began. */
export function useCurrentTasks() {
  const everyTask = useThread((thread) => thread.tasks);
  // The check has a row of its own.
  const checkId = useThread(({ check }) => check?.id);
  const everyTurn = useTurnRecords();
  const since = everyTurn.findLast(({ origin }) => origin === 'user')?.startedAt ?? 0;
  const tasks = useMemo(
    () => currentTasks(everyTask, since).filter(({ id }) => id !== checkId),
    [everyTask, since, checkId],
  );
  return { tasks, everyTurn, since };
}

export function TaskDock() {
  const { shown } = useOpenThread();
  const { tasks, everyTurn, since } = useCurrentTasks();
  const isAsking = useThread(({ requests }) => requests.length > 0);
  const isActive = useThread(({ status }) => status !== 'idle');
  const isNarrow = useIsNarrow();
  const [choice, setChoice] = useState<boolean>();
  if (!tasks.length) return null;

  const running = tasks.filter(({ status }) => status === 'running').length;
  const ended = tasks.length - running;
  const isOpen = choice ?? (!isAsking && ((isActive && !isNarrow) || tasks.some(({ waits }) => waits)));
  const firstStart = tasks.reduce((time, { startedAt }) => Math.min(time, startedAt), since);
  const turns = everyTurn.filter(({ endedAt = firstStart }) => endedAt >= firstStart);
  return (
    <section aria-label={t('Tasks')}>
      <div className="tray-title task-dock-title">
        <h2 className="grow">
          <button type="button" aria-expanded={isOpen} onClick={() => setChoice(!isOpen)}>
            <ChevronRight className="chevron" />
            {running
              ? t('{count, plural, one {# task} other {# tasks}} running', { count: running })
              : t('{count, plural, one {# task} other {# tasks}} ended', { count: ended })}
            {running > 0 && ended > 0 && <span className="muted">{t('{ended, number} ended', { ended })}</span>}
          </button>
        </h2>
        {running > 0 && (
          <Button
            look="quiet"
            className="small"
            onClick={() => stopEverything(shown.getState().thread as ThreadSummary)}
          >
            {t('Stop everything')}
          </Button>
        )}
      </div>
      {isOpen && <TaskTree tasks={tasks} turns={turns} />}
    </section>
  );
}

export function AllActivity() {
  const tasks = useThread((thread) => thread.tasks);
  const turns = useTurnRecords();
  const hasEarlierTurns = useThread((thread) => thread.hasEarlierTurns);
  if (tasks.length) return <TaskTree tasks={tasks} turns={turns} />;
  return (
    <div className="empty">
      <h3>{hasEarlierTurns ? t('No tasks in the latest turns') : t('No tasks yet')}</h3>
      <p>{t('Background commands, subagents and schedules show here, beside the turns that they wake.')}</p>
    </div>
  );
}
