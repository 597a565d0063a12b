// Identifies the caller of a delegation tool, and decides which threads it may use.

import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { RANK } from '../../protocol/ranks.ts';
import type { Delegation, ThreadState } from '../../thread/state.ts';
import { statusOf } from '../../thread/status.ts';
import type { Sender } from './consent.ts';
import type { Parts } from './parts.ts';
import { ceilingOf } from './permission.ts';

/** A thread's agent, or a client of `afterturn mcp`. */
export type Origin = { threadId: string } | { cwd: string; allow?: keyof typeof RANK };

export interface Caller extends Sender {
  /** Stored on each thread that this caller starts. */
  mark: Delegation;
}

/** The result is valid only until the next `await`, because the thread's mode can change. */
export function callerOf({ engine, agents }: Parts, origin: Origin): Caller {
  if ('cwd' in origin) {
    const { cwd, allow = 'asks' } = origin;
    return { cwd, label: 'Another program', ceiling: RANK[allow], mark: { depth: 1, outside: cwd } };
  }
  const { head } = engine.state(origin.threadId);
  if (!head.run || head.run.closing) throw new AfterturnError('forbidden', 'You were stopped.');
  const agent = agents.get(head.agent);
  const mark = { parentId: head.id, depth: (head.delegation?.depth ?? 0) + 1 };
  const mode = head.resolved.mode ?? head.settings.mode;
  return { agent, cwd: head.cwd, mode, label: agent.info.label, ceiling: ceilingOf(agent, head), mark };
}

/** Another caller's thread gets the same error as a thread that does not exist. */
export function childOf({ engine }: Parts, { mark }: Caller, id: string): ThreadState {
  const child = engine.find(id);
  const theirs = child?.head.delegation;
  if (child && theirs && theirs.parentId === mark.parentId && theirs.outside === mark.outside) return child;
  throw new AfterturnError('not_found', `You started no thread ${id}, or it was deleted.`);
}

/** Throws if the limits do not allow one more delegated thread to work. */
export function requireRoom({ engine, store }: Parts, { mark }: Caller): void {
  if (mark.depth > LIMITS.delegationDepth) {
    const message = `Delegation goes at most ${LIMITS.delegationDepth} levels deep. Do this work yourself.`;
    throw new AfterturnError('forbidden', message);
  }
  // This reads the store, because a thread that waits for its worktree or for the user's consent has no process yet.
  const states = store.heads.leading().map(({ id }) => engine.state(id));
  const atWork = states.flatMap((state) => (statusOf(state) !== 'idle' && state.head.delegation) || []);
  const own = atWork.filter(({ parentId }) => parentId === mark.parentId);
  if (own.length < LIMITS.childrenAtWork && atWork.length < LIMITS.delegatedAtWork) return;
  const count =
    own.length < LIMITS.childrenAtWork ? `${atWork.length} delegated threads` : `${own.length} of your threads`;
  throw new AfterturnError('queue_full', `${count} are at work already. Wait for one to end, or stop one.`);
}
