// A new kind of task fails the type check here until it says how it is shown and whether it can change files.
import type { Task } from './records.ts';

interface TaskTraits {
  /** What an opened task shows: a program's output, a subagent's items, or the report of a child thread. */
  content: 'output' | 'transcript' | 'report';
  /** Whether files that change in the thread's checkout while the task runs count as the thread's own work. */
  writesFiles: boolean;
}

export const TASK_KINDS: Record<Task['kind'], TaskTraits> = {
  shell: { content: 'output', writesFiles: true },
  monitor: { content: 'output', writesFiles: true },
  schedule: { content: 'output', writesFiles: false },
  subagent: { content: 'transcript', writesFiles: true },
  thread: { content: 'report', writesFiles: false },
  trigger: { content: 'output', writesFiles: false },
};

export const hasTranscript = (kind: Task['kind']) => TASK_KINDS[kind].content === 'transcript';
