import {
  Activity,
  BellRing,
  Bot,
  CalendarClock,
  CircleStop,
  type LucideIcon,
  MessagesSquare,
  Terminal,
} from 'lucide-react';
import type { Task } from '../../protocol/records.ts';
import { useAgent } from '../agents/agents.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { IconButton } from '../ui/Button.tsx';
import { Dot, type Tone } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';

export const TASK_ICONS: Record<Task['kind'], LucideIcon> = {
  shell: Terminal,
  subagent: Bot,
  monitor: Activity,
  schedule: CalendarClock,
  thread: MessagesSquare,
  trigger: BellRing,
};

export const TASK_STATES: Record<Task['status'], [string, Tone]> = {
  running: [t('Running'), 'running'],
  completed: [t('Done'), 'good'],
  failed: [t('Failed'), 'bad'],
  stopped: [t('Stopped'), 'idle'],
  lost: [t('Lost'), 'bad'],
};

export function TaskStatus({ task }: { task: Task }) {
  const isAsking = useThread(({ requests }) => requests.some(({ taskId }) => taskId === task.id));
  const [word, tone] = isAsking || task.waits ? [t('Needs you'), 'waiting' as const] : TASK_STATES[task.status];
  const isRunning = tone === 'running';
  return (
    <span className={`status-word toned tone-${tone}`}>
      {task.status === 'running' && <Dot tone={tone} />}
      {isRunning && task.isDevServer
        ? t('Serving')
        : isRunning && task.kind === 'schedule'
          ? t('Scheduled')
          : isRunning && task.trigger
            ? t('Watching')
            : word}
    </span>
  );
}

export function StopTask({ task }: { task: Task }) {
  const { threadId } = useOpenThread();
  const { capabilities } = useAgent(useThread(({ agent }) => agent));
  if (task.status !== 'running' || (capabilities?.stopTask === false && !task.threadId && task.kind !== 'trigger'))
    return null;
  const stop = () => attempt(client.call('stopTask', { threadId, taskId: task.id }));
  return (
    <IconButton
      className="small stop-task"
      icon={CircleStop}
      label={t('Stop {title}', { title: task.title })}
      onClick={stop}
    />
  );
}
