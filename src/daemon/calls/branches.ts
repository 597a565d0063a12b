// Rewind and fork.
import { randomUUID } from 'node:crypto';
import { setImmediate as letOthersRun } from 'node:timers/promises';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { TurnRecord } from '../../protocol/records.ts';
import { openingsOf } from '../../store/branch-store.ts';
import { refuseEmpty } from '../../thread/queue.ts';
import { newThread } from '../../thread/state.ts';
import type { Daemon } from '../daemon.ts';
import { fork } from '../fork.ts';
import { catchUp } from '../import/catch-up.ts';
import { branchBefore, settingsFor } from '../switch.ts';
import { requireTrust } from '../trust.ts';
import type { Calls } from './calls.ts';

export function branchCalls(daemon: Daemon) {
  const { engine, reader, agents, store } = daemon;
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

    async rewind({ threadId, turnId, text, files, conversation = true }) {
      if (!conversation && (!files || text !== undefined))
        throw new AfterturnError('invalid_input', '`conversation: false` needs `files`, and takes no `text`.');
      const { head } = engine.state(threadId);
      const turn = turnOf(threadId, turnId);
      const asked = store.records.firstItem(threadId, turnId);
      const message = asked?.kind === 'user' ? { text: asked.text, attachments: asked.attachments } : undefined;
      if (text !== undefined) requireTrust(store, agents.get(head.agent), head.cwd);
      const resent =
        text === undefined
          ? undefined
          : { id: randomUUID(), text, attachments: message?.attachments ?? [], whenBusy: 'queue' as const };
      const answer = { message, sentId: resent?.id };
      const cut = () => {
        const branch = branchBefore(daemon, threadId, turn.seq, agents.get(head.agent));
        if (conversation) engine.act(threadId, { type: 'rewind', rewind: { turn, branch, message: resent } });
      };
      if (!files) {
        cut();
        return answer;
      }
      if (resent) refuseEmpty(resent);
      const { rewindFiles } = await import('../workspace/file-rewind.ts');
      return { ...answer, files: await rewindFiles(daemon, threadId, turnId, cut) };
    },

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
          cwd: requireTrust(store, agent, source.cwd),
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
