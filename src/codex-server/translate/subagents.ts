// Codex's clients treat a subagent as a thread. Here it is a thread with one turn that can be read and stopped.
import type { ItemPage, Task, Thread } from '../../protocol/records.ts';
import { derivedId } from '../../system/derived-id.ts';

export interface Subagent {
  threadId: string;
  taskId: string;
}

/** Derives a stable UUID from the task, because Codex's clients accept only UUIDs as thread ids. */
export function subagentThreadId({ threadId, taskId }: Subagent): string {
  return derivedId(`${threadId}/${taskId}`);
}

const TURN_STATUS = {
  running: 'running',
  completed: 'completed',
  failed: 'failed',
  stopped: 'cancelled',
  lost: 'interrupted',
} as const;

const NONE: never[] = [];

/** Presents a subagent as a thread. Its requests and tasks show in the parent instead, where the user is. */
export function subagentThread(parent: Thread, task: Task, transcript: ItemPage): Thread & { subagentOf: string } {
  const { id, seq, title, startedAt, endedAt, summary } = task;
  const status = TURN_STATUS[task.status];
  const failure =
    status === 'failed' ? ({ code: 'agent_error', message: summary ?? 'It failed.' } as const) : undefined;
  return {
    ...parent,
    id: subagentThreadId({ threadId: parent.id, taskId: id }),
    subagentOf: parent.id,
    title,
    status: status === 'running' ? 'running' : 'idle',
    activity: undefined,
    context: undefined,
    createdAt: startedAt,
    updatedAt: endedAt ?? startedAt,
    turns: [{ id, seq, agent: parent.agent, origin: 'agent', status, startedAt, endedAt, failure, ...transcript }],
    hasEarlierTurns: false,
    tasks: NONE,
    queue: NONE,
    requests: NONE,
  };
}
