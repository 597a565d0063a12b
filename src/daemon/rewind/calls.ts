// Rewind and fork.
import { randomUUID } from 'node:crypto';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { openingsOf } from '../../store/branch-store.ts';
import { RewindStore } from '../../store/rewind-store.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { newThread } from '../../thread/state.ts';
import { branchBefore, settingsFor } from '../agents/switch.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { requireFolder } from '../folders/folders.ts';
import { fork } from '../fork/fork.ts';
import { catchUp } from '../import/catch-up.ts';
import { requireTrust } from '../trust/trust.ts';

const rewinding = () => import('./rewind.ts');
const undoing = () => import('./undo.ts');

const MAX_RECOVERY_WAIT_MS = 3000;

/** Finishes the rewinds that the last daemon left. Slow ones go on while calls are served, and hold their messages. */
export async function finishRewinds(daemon: Daemon): Promise<void> {
  const threadIds = new RewindStore(daemon.store.db).threadsWithUnfinished();
  if (!threadIds.length) return;
  const { finishSteps } = await import('./recover.ts');
  await settlesWithin(systemClock, MAX_RECOVERY_WAIT_MS, Promise.all(threadIds.map((id) => finishSteps(daemon, id))));
}

export function branchCalls(daemon: Daemon) {
  const { engine, gate, reader, agents, store } = daemon;
  /** By the new thread's id, so that a repeated call joins the first. */
  const forks = new Map<string, Promise<void>>();

  function turnOf(threadId: string, turnId: string): TurnRecord {
    const turn = store.records.find(threadId, 'turn', turnId);
    if (!turn) throw new AfterturnError('not_found', `This thread has no turn ${turnId}.`);
    return turn;
  }

  /** The `seq` of the first turn that a fork leaves behind. */
  function endOfFork(threadId: string, turnId: string | undefined): number {
    const { turn: running, head } = engine.state(threadId);
    if (turnId === undefined) return running?.seq ?? head.rev + 1;
    if (turnId === running?.id)
      throw new AfterturnError('session_busy', 'That turn is still running. Wait for it, or fork from an earlier one.');
    return store.records.firstTurn(threadId, turnOf(threadId, turnId).seq)?.seq ?? head.rev + 1;
  }

  return {
    listOpenings: ({ threadId, turnId }) => ({ turns: openingsOf(store.db, engine.state(threadId).head.id, turnId) }),

    rewind: ({ threadId, ...input }) =>
      gate.admit(threadId, 'rewind', async () => (await rewinding()).rewind(daemon, threadId, input)),
    previewRewind: async ({ threadId, turnId }) => (await rewinding()).previewRewind(daemon, threadId, turnId),
    listRewinds: ({ threadId }) => ({ rewinds: new RewindStore(store.db).list(engine.state(threadId).head.id) }),
    undoRewind: ({ threadId, ...input }) =>
      gate.admit(threadId, 'rewind', async () => (await undoing()).undoRewind(daemon, threadId, input)),
    previewUndo: async ({ threadId, rewindId }) => (await undoing()).previewUndo(daemon, threadId, rewindId),

    async forkThread({ threadId, turnId, id: given = randomUUID(), title, agent: name, mode }) {
      const id = given.toLowerCase();
      if (turnId === undefined) await catchUp(daemon, threadId);
      if (forks.has(id)) await forks.get(id);
      if (engine.ledger.state(id)) return reader.thread(id);
      const source = engine.state(threadId).head;
      const agent = agents.get(name ?? source.agent);
      const end = endOfFork(threadId, turnId);
      const fresh = newThread(
        {
          id,
          agent: agent.info.name,
          cwd: requireTrust(store, agent, requireFolder(source)),
          title: title ?? forkTitle(source.title),
          worktree: source.worktree && { ...source.worktree, setup: undefined, group: undefined },
          settings: settingsFor(daemon, source, agent, { mode }),
        },
        Date.now(),
      );
      const head = { ...fresh.head, ...branchBefore(daemon, threadId, end, agent) };
      const made = fork(daemon, threadId, end, { ...fresh, head }).finally(() => forks.delete(id));
      forks.set(id, made);
      await made;
      await letOthersRun();
      return reader.thread(id);
    },
  } satisfies Partial<Calls>;
}

function forkTitle(title: string): string {
  const suffix = ' (fork)';
  return title.endsWith(suffix) || title.length + suffix.length > LIMITS.titleChars ? title : title + suffix;
}
