// Says beforehand what stopping or archiving a thread would end.

import { isUp } from '../../protocol/is-serving.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { Attachment, Task } from '../../protocol/records.ts';
import type { Ending } from '../../protocol/removal.ts';
import { RUN_TERMINAL } from '../../protocol/terminal.ts';
import { titleFrom } from '../../protocol/title.ts';
import { commandOf } from '../../system/process-table.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { isUnderWay } from '../../thread/merge.ts';
import type { ThreadState } from '../../thread/state.ts';
import { isAtRest } from '../../thread/status.ts';
import { isDelegated } from '../../thread/wake-reason.ts';
import type { Parts } from './parts.ts';

const SHELL_ALONE = /^\S*?\b(\w*sh|fish|nu|elvish)( -l)?$/;

function ending(kind: Ending['kind'], text: string, attachments: Attachment[] = []): Ending {
  return { kind, name: titleFrom({ text, attachments }) };
}

const kindOf = ({ threadId, isDevServer }: Task) => (threadId ? 'delegated' : isDevServer ? 'server' : 'task');

/** Waiting messages are not listed, because a stop only holds them. */
export function previewStop(state: ThreadState, scope: 'agent' | 'all'): Ending[] {
  const { head, turn, tasks } = state;
  const { devServer, ports = [], worktree } = head;
  // A restart ends only the work that was shown, and a name does not tell one turn from the next.
  const idOf = (work?: { id: string }) => scope === 'agent' && work && { id: work.id };
  const endings: Ending[] = [
    ...tasks
      .filter(({ trigger }) => scope === 'all' || !trigger)
      .map((task) => ({ ...ending(kindOf(task), task.title), ...idOf(task) })),
    ...ports.filter(({ source }) => source === 'agent').map(({ port }) => ending('server', `on port ${port}`)),
  ];
  // A thread that is about to start a turn counts as having one.
  if (turn || (!endings.length && !isAtRest(state))) endings.unshift({ kind: 'turn', name: '', ...idOf(turn) });
  if (scope === 'agent') return endings;
  // A trigger that has fired is no task any more, but its wake may still wait for the agent.
  for (const wake of head.pendingWakes ?? [])
    if (!isDelegated(wake)) endings.push(ending('task', `Wake the agent: ${wake.cause}`));
  if (worktree?.setup?.status === 'running') endings.unshift(ending('setup', worktree.setup.command));
  const { merge } = state.head;
  if (isUnderWay(merge)) endings.push(ending('merge', merge.base));
  return devServer && isUp(devServer) ? [...endings, ending('server', devServer.command)] : endings;
}

export async function previewArchive(parts: Parts, threadId: string): Promise<Output<'previewArchive'>> {
  const state = parts.engine.state(threadId);
  const { head, turn, queue } = state;
  // A message that has not begun a turn yet is listed as that message.
  const endings = previewStop(state, 'all').filter(({ kind }) => kind !== 'turn' || turn || !queue.length);
  for (const { text, attachments } of queue) endings.push(ending('message', text, attachments));
  for (const { text, attachments } of parts.store.schedules.list(head.id))
    endings.push(ending('schedule', text, attachments));
  for (const name of parts.terminals.namesOf(head.id).filter((name) => name !== RUN_TERMINAL))
    for (const command of await terminalPrograms(parts, head.id, name)) endings.push(ending('terminal', command));
  return { endings };
}

/** The programs that still run in a terminal. A shell that only waits at its prompt is not listed. */
export async function terminalPrograms(
  { terminals, engine }: Pick<Parts, 'terminals' | 'engine'>,
  threadId: string,
  name: string,
): Promise<string[]> {
  const [mark, { runner }] = [terminals.markOf(threadId, name), engine.cursor];
  if (!mark || !runner) return [];
  if (process.platform === 'win32') return ['whatever runs there'];
  const all = await new ProcessTree(`${runner.instance}/terminal/${mark}`).look();
  const host = all.find(({ parent }) => parent === runner.pid);
  const shell = all.find(({ parent }) => parent === host?.pid);
  const others = all.filter((entry) => entry !== host && entry !== shell);
  const started = others.filter(({ parent }) => !others.some(({ pid }) => pid === parent));
  // After `exec`, the shell's own process runs the program.
  const replaced = shell ? await commandOf(shell.pid) : '';
  const commands = await Promise.all(started.map(({ pid }) => commandOf(pid)));
  return [SHELL_ALONE.test(replaced) ? '' : replaced, ...commands].filter(Boolean);
}
