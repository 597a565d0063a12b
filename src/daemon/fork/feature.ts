import { randomUUID } from 'node:crypto';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { sharedWith } from '../../thread/checkout.ts';
import { newThread } from '../../thread/state.ts';
import { branchBefore, settingsFor } from '../agents/switch.ts';
import type { Feature } from '../core/feature.ts';
import { requireFolder } from '../folders/folders.ts';
import { importInOrder } from '../import/auto-import.ts';
import type { Parts } from '../import/parts.ts';
import { requireTrust } from '../trust/trust.ts';
import { fork } from './fork.ts';

/** It needs the same parts as import, because it first imports the turns from the agent's terminal. */
export function forkFeature(parts: Parts) {
  const { engine, reader, agents, store } = parts;
  /** Forks in progress, by the new thread's id, so that a repeated call waits for the first. */
  const forks = new Map<string, Promise<void>>();

  /** The `seq` of the first turn that the fork does not copy. */
  function endOfFork(threadId: string, turnId: string | undefined): number {
    const { turn: running, head } = engine.state(threadId);
    if (turnId === undefined) return running?.seq ?? head.rev + 1;
    if (turnId === running?.id)
      throw new AfterturnError('session_busy', 'That turn is still running. Wait for it, or fork from an earlier one.');
    return store.records.firstTurn(threadId, reader.whole(threadId, 'turn', turnId).seq)?.seq ?? head.rev + 1;
  }

  const calls = {
    async forkThread({ threadId, turnId, id: given = randomUUID(), title, agent: name, mode }) {
      const id = given.toLowerCase();
      if (engine.find(threadId)?.head.worktree?.removed) await parts.gate.requireWorktree(threadId);
      if (turnId === undefined) await importInOrder(parts, threadId);
      if (forks.has(id)) await forks.get(id);
      if (engine.find(id)) return reader.thread(id);
      const source = engine.state(threadId).head;
      const agent = agents.get(name ?? source.agent);
      const end = endOfFork(threadId, turnId);
      const fresh = newThread(
        {
          id,
          agent: agent.info.name,
          cwd: requireTrust(store, agent, requireFolder(source)),
          title: title ?? forkTitle(source.title),
          worktree: sharedWith(source.worktree),
          settings: settingsFor(parts, source, agent, { mode }),
        },
        Date.now(),
      );
      const head = { ...fresh.head, ...branchBefore(parts, threadId, end, agent) };
      const made = fork(parts, threadId, end, { ...fresh, head }).finally(() => forks.delete(id));
      forks.set(id, made);
      await made;
      await letOthersRun();
      return reader.thread(id);
    },
  } satisfies Feature['calls'];
  return { calls };
}

function forkTitle(title: string): string {
  const suffix = ' (fork)';
  return title.endsWith(suffix) || title.length + suffix.length > LIMITS.titleChars ? title : title + suffix;
}
