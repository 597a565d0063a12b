import './tasks.css';
import { memo, useMemo } from 'react';
import type { Task, TurnRecord } from '../../protocol/records.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { Elapsed } from '../ui/clock.tsx';
import { WhenNear } from '../ui/WhenNear.tsx';
import { Lanes } from './Lanes.tsx';
import { StopTask, TASK_ICONS, TaskStatus } from './TaskStatus.tsx';
import { inTreeOrder, type TreeRow } from './tree.ts';

const MAX_INDENT = 4;
const ROWS_PER_PART = 20;

/** Returns the turns for their times and causes. It does not render again while their items stream. */
export function useTurnRecords(): TurnRecord[] {
  const { shown } = useOpenThread();
  const version = useThread(({ turns }) =>
    JSON.stringify([turns.length, turns.at(-1)?.status, turns.at(-1)?.id, turns.at(-1)?.cause]),
  );
  // biome-ignore lint/correctness/useExhaustiveDependencies: `version` stands for what is read from the turns
  return useMemo(() => shown.getState().thread?.turns ?? [], [shown, version]);
}

/** Shows tasks as a tree, each beside its lane in the chart. */
export function TaskTree({ tasks, turns }: { tasks: Task[]; turns: TurnRecord[] }) {
  const rows = useMemo(() => inTreeOrder(tasks), [tasks]);
  const parts = Array.from({ length: Math.ceil(rows.length / ROWS_PER_PART) }, (_, at) =>
    rows.slice(at * ROWS_PER_PART, (at + 1) * ROWS_PER_PART),
  );
  return (
    <div className="task-tree" data-scrolls>
      <div>
        <div className="task-row turns-key">
          <span>{t('Turns')}</span>
          <span className="user">{t('yours')}</span>
          <span className="agent">{t("agent's own")}</span>
        </div>
        {parts.map((part, at) => (
          // biome-ignore lint/suspicious/noArrayIndexKey: a part is a place in the list
          <WhenNear key={at} startsNear={at === 0} height={`calc(${part.length} * var(--row))`} isExact>
            <ul className="bare-list">
              {part.map((row) => (
                <TaskRow key={row.task.id} {...row} />
              ))}
            </ul>
          </WhenNear>
        ))}
        <Lanes turns={turns} tasks={rows.map(({ task }) => task)} />
      </div>
    </div>
  );
}

const TaskRow = memo(function TaskRow({ task, depth }: TreeRow) {
  const { pane } = useOpenThread();
  const Icon = TASK_ICONS[task.kind];
  const isRunning = task.status === 'running';
  return (
    <li className={`task-row ${task.status}`}>
      <button
        type="button"
        style={{ paddingLeft: 14 + 16 * Math.min(depth, MAX_INDENT) }}
        onClick={() => pane.set({ kind: 'task', taskId: task.id })}
      >
        <Icon />
        {depth > 0 && <span className="sr-only">{t('Level {level}', { level: depth + 1 })}:</span>}
        <span className="truncate">
          {task.title} {isRunning && <span className="muted">{task.progress}</span>}
        </span>
      </button>
      <TaskStatus task={task} />
      <Elapsed from={task.startedAt} to={isRunning ? undefined : (task.endedAt ?? task.startedAt)} />
      <StopTask task={task} />
    </li>
  );
});
