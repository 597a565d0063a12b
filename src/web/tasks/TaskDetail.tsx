import './detail.css';
import { useEffect, useMemo, useRef, useState } from 'react';
import type { Task } from '../../protocol/records.ts';
import { TASK_KINDS } from '../../protocol/task-kinds.ts';
import { Output } from '../code/Output.tsx';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useChosenHit } from '../search/chosen-hit.ts';
import { useRevealTaskHit } from '../search/useRevealHit.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { RowList, useRowBuilder } from '../timeline/RowList.tsx';
import { TriggerFacts } from '../triggers/entries.tsx';
import { Button } from '../ui/Button.tsx';
import { Elapsed } from '../ui/clock.tsx';
import { useAsync } from '../ui/hooks.ts';
import { Sentence } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { ChildThread } from './ChildThread.tsx';
import { StopTask, TASK_ICONS, TaskStatus } from './TaskStatus.tsx';

export function TaskDetail({ taskId }: { taskId: string }) {
  const { threadId } = useOpenThread();
  const listed = useThread(({ tasks }) => tasks.find(({ id }) => id === taskId));
  const [wantsAll, setWantsAll] = useState(false);
  const isHit = useChosenHit()?.itemId === taskId;
  if (isHit && !wantsAll && listed?.clipped && listed.status !== 'running') setWantsAll(true);
  // An ended task that began before the loaded turns is not in the thread's list, so it has to be fetched.
  const fetches = !listed || (wantsAll && listed.status !== 'running');
  const { value: whole, error } = useAsync(
    () => (fetches ? client.call('getTask', { threadId, taskId }) : undefined),
    [fetches, listed?.status],
  );
  const task = whole ?? listed;
  if (!task) return <p className="empty">{error}</p>;
  const Icon = TASK_ICONS[task.kind];
  const isRunning = task.status === 'running';
  const Body = { transcript: Transcript, report: ChildThread, output: TaskOutput }[TASK_KINDS[task.kind].content];
  return (
    <>
      <div className="task-heading">
        <Icon />
        <h3 className="grow">{task.title}</h3>
        <TaskStatus task={task} />
        <Elapsed from={task.startedAt} to={isRunning ? undefined : (task.endedAt ?? task.startedAt)} />
        <StopTask task={task} />
      </div>
      {isRunning && (task.kind === 'shell' || task.kind === 'monitor') && <DevServerChoice task={task} />}
      {isRunning && task.trigger && <TriggerFacts task={task} />}
      <Body task={task} />
      {task.clipped && !whole && !isRunning && (
        <div className="task-more">
          <Button onClick={() => setWantsAll(true)}>{t('Load the rest')}</Button> {error}
        </div>
      )}
    </>
  );
}

function DevServerChoice({ task: { id: taskId, isDevServer = false } }: { task: Task }) {
  const { threadId } = useOpenThread();
  const mark = () => attempt(client.call('updateTask', { threadId, taskId, isDevServer: !isDevServer }));
  return (
    <div className="task-more">
      <Button onClick={mark}>{isDevServer ? t('Wait for it to end') : t('Mark as a dev server')}</Button>{' '}
      <span className="muted">
        {isDevServer ? t('The thread is idle while this runs.') : t('The thread is not done while this runs.')}
      </span>
    </div>
  );
}

function TaskOutput({ task: { id, detail, output, summary, status, clipped } }: { task: Task }) {
  const box = useRef<HTMLDivElement>(null);
  useRevealTaskHit(box, id, !clipped || status === 'running');
  return (
    <div className="task-output" ref={box}>
      {summary && (
        <p className="muted">
          <Sentence text={summary} />
        </p>
      )}
      <div className="code-frame">
        {detail && <Output text={detail} live={false} />}
        <Output
          text={output || (status === 'running' ? t('No output yet.') : t('No output.'))}
          live={status === 'running'}
        />
      </div>
    </div>
  );
}

function Transcript({ task }: { task: Task }) {
  const { follower } = useOpenThread();
  const { id, status, detail, summary, startedAt } = task;
  const page = useThread(({ transcripts }) => (Object.hasOwn(transcripts, id) ? transcripts[id] : undefined));
  const { builder, folds, toggle } = useRowBuilder();
  useEffect(() => follower.loadTranscript(id), [follower, id]);

  const rows = useMemo(() => {
    if (!page) return [];
    const items = [...page.items];
    const record = { seq: 0, status: 'completed', startedAt } as const;
    // Some agents leave the subagent's prompt and report out of its transcript, so they are added here.
    if (detail && !page.hasEarlierItems && items[0]?.kind !== 'user') {
      items.unshift({ ...record, id: 'prompt', kind: 'user', text: detail, attachments: [] });
    }
    const lastText = items.findLast((item) => item.kind === 'text')?.text.trim();
    if (summary && !lastText?.includes(summary.trim().slice(0, 200))) {
      items.push({ ...record, id: 'report', kind: 'text', text: summary });
    }
    return builder.ofItems({ ...page, items }, { taskId: id }, status === 'running', folds);
  }, [page, id, status, detail, summary, startedAt, builder, folds]);

  if (!rows.length) return <p className="empty">{page && t('Nothing yet.')}</p>;
  return <RowList label={t('Transcript')} rows={rows} toggle={toggle} />;
}
