// The rules for what a thread serves. A dev server never ends by itself, so it does not count as unfinished work.
import { AfterturnError } from '../protocol/errors.ts';
import { isUp } from '../protocol/is-serving.ts';
import type { Task } from '../protocol/records.ts';
import type { DevServer, ListeningPort } from '../protocol/serving.ts';
import type { Draft } from './draft.ts';
import type { ThreadState } from './state.ts';

export type ServingInput =
  /** `serverIds` are the tasks that are plainly dev servers. */
  | { type: 'portsFound'; ports: ListeningPort[]; serverIds: string[] }
  | { type: 'markTask'; id: string; isDevServer: boolean }
  | { type: 'devServerChanged'; devServer: DevServer };

export const runsCommand = ({ kind }: Task) => kind === 'shell' || kind === 'monitor';
export const commandOfTask = ({ detail, title }: Task) => detail ?? title;

/** Whether ending the agent's process would end a server. */
export function hostsServer({ head, tasks }: ThreadState): boolean {
  return tasks.some(({ isDevServer }) => isDevServer) || !!head.ports?.some(({ source }) => source === 'agent');
}

export function noteServing(draft: Draft, input: ServingInput): void {
  if (input.type === 'markTask') return markTask(draft, input.id, input.isDevServer);
  if (input.type === 'devServerChanged') draft.edit({ devServer: input.devServer });
  else {
    // What the user has said of a task stands.
    for (const task of draft.state.tasks)
      if (task.isDevServer === undefined && input.serverIds.includes(task.id))
        draft.put('task', { ...task, isDevServer: true });
    setPorts(draft, input.ports);
  }
}

/** Forgets the ports of processes that are known to have ended. */
export function dropClosedPorts(draft: Draft): void {
  if (draft.head.ports) setPorts(draft, draft.head.ports);
}

export function stopDevServer(draft: Draft): void {
  const { devServer } = draft.head;
  if (devServer && isUp(devServer)) draft.edit({ devServer: { ...devServer, status: 'stopped', url: undefined } });
  draft.effects.push('stopDevServer');
}

function setPorts(draft: Draft, found: ListeningPort[]): void {
  const { head, tasks } = draft.state;
  const open = found.filter(({ source, taskId }) => {
    if (source === 'task') return tasks.some(({ id }) => id === taskId);
    return source === 'agent' ? head.run : source === 'terminal' || isUp(head.devServer);
  });
  const ports = open.length ? open : undefined;
  if (JSON.stringify(ports) !== JSON.stringify(head.ports)) draft.edit({ ports });
}

function markTask(draft: Draft, id: string, isDevServer: boolean): void {
  const task = draft.state.tasks.find((running) => running.id === id);
  if (!task && !draft.find('task', id)) throw new AfterturnError('not_found', `This thread has no task ${id}.`);
  if (!task) throw new AfterturnError('already_closed', 'That task has ended.');
  if (!runsCommand(task)) throw new AfterturnError('invalid_input', 'Only a command can be marked as a dev server.');
  if (task.isDevServer !== isDevServer) draft.put('task', { ...task, isDevServer });
}
