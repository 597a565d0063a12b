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
  running: ['Running', 'running'],
  completed: ['Done', 'good'],
  failed: ['Failed', 'bad'],
  stopped: ['Stopped', 'idle'],
  lost: ['Lost', 'bad'],
};

export function TaskStatus({ task }: { task: Task }) {
  const isAsking = useThread(({ requests }) => requests.some(({ taskId }) => taskId === task.id));
  const [word, tone] = isAsking || task.waits ? ['Needs you', 'waiting' as const] : TASK_STATES[task.status];
  return (
    <span className={`status-word toned tone-${tone}`}>
      {task.status === 'running' && <Dot tone={tone} />}
      {word === 'Running' && task.isDevServer
        ? 'Serving'
        : word === 'Running' && task.kind === 'schedule'
          ? 'Scheduled'
          : word === 'Running' && task.trigger
            ? 'Watching'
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
  return <IconButton className="small stop-task" icon={CircleStop} label={`Stop ${task.title}`} onClick={stop} />;
}
