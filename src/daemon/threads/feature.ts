import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import { sharedWith } from '../../thread/checkout.ts';
import type { Head } from '../../thread/state.ts';
import { summaryOf } from '../../thread/status.ts';
import { changedSettings } from '../agents/agents.ts';
import { agentIn } from '../agents/project-defaults.ts';
import { switchTo } from '../agents/switch.ts';
import type { Feature } from '../core/feature.ts';
import { requireTrust } from '../trust/trust.ts';
import { previewArchive, previewStop } from './endings.ts';
import type { Parts } from './parts.ts';
import { cleanUpThread, deleteThread, previewDelete } from './removal.ts';

const worktrees = () => import('../worktrees/create.ts');
const archive = () => import('../worktrees/archive.ts');

export function threadsFeature(parts: Parts) {
  const { engine, gate, reader, agents, store, cleanups, workspaces, machines } = parts;

  /** A thread that starts in another thread's worktree shares it, as a fork does. The last one deleted removes it. */
  function sharedWorktree(cwd: string): Head['worktree'] {
    const found = store.getMeta(`worktree:${cwd}`) ? workspaces.notes.worktreeAt(cwd) : undefined;
    return sharedWith(found);
  }

  const calls = {
    listThreads: (page) => reader.list(page),
    getThread: ({ threadId, ...size }) => reader.thread(threadId, size),
    listTurns: ({ threadId, ...page }) => reader.turns(threadId, page),
    listItems: ({ threadId, ...page }) => reader.items(threadId, page),
    getItem: ({ threadId, itemId }) => reader.whole(threadId, 'item', itemId),
    getTask: ({ threadId, taskId }) => reader.whole(threadId, 'task', taskId),

    async createThread({ id: given = randomUUID(), agent: name, cwd, title, worktree, ...rest }) {
      const id = given.toLowerCase();
      const agent = agentIn(parts, cwd, name);
      const settings = changedSettings(agent, agent.defaults, rest);
      const thread = { id, agent: agent.info.name, cwd: requireTrust(store, agent, cwd), title, settings };
      if (worktree || rest.onBranch || rest.pullRequest)
        await (await worktrees()).createInWorktree(parts, thread, rest);
      else if (rest.branch || rest.base || rest.setup || rest.group)
        throw new AfterturnError('invalid_input', 'A branch, a base, a setup command and a group need a worktree.');
      else engine.create({ ...thread, worktree: sharedWorktree(thread.cwd) });
      return reader.thread(id);
    },

    async updateThread({ threadId, agent, model, effort, mode, keepWorktree, teardown, skipTeardown, ...rest }) {
      const { ifUpdatedAt, ...patch } = rest;
      if (ifUpdatedAt !== undefined && ifUpdatedAt !== engine.state(threadId).head.updatedAt)
        throw new AfterturnError('already_closed', 'Something new has happened in the thread. Look at it again.');
      const switches = agent !== undefined && agent !== engine.state(threadId).head.agent;
      if (switches) await switchTo(parts, threadId, agents.get(agent), { model, effort, mode });
      const { head } = engine.state(threadId);
      const changes = !switches && [model, effort, mode].some((value) => value !== undefined);
      const settings = changes
        ? changedSettings(agents.get(head.agent), head.settings, { model, effort, mode })
        : undefined;
      await gate.submit(threadId, { type: 'update', patch: { ...patch, settings } });
      const { worktree } = engine.state(threadId).head;
      if (patch.archived === false && worktree?.removed) await gate.requireWorktree(threadId);
      const removes = patch.archived && worktree && !keepWorktree;
      const keptWorktree = removes
        ? await (await archive()).removeIfDone(parts, threadId, { teardown, skipTeardown })
        : undefined;
      return { ...summaryOf(engine.state(threadId)), keptWorktree };
    },

    previewStop: ({ threadId, scope }) => ({ endings: previewStop(engine.state(threadId), scope) }),
    previewArchive: ({ threadId }) => previewArchive(parts, threadId),
    previewDelete: ({ threadId }) => previewDelete(parts, threadId),
    deleteThread: ({ threadId, ...options }) => deleteThread(parts, threadId, options),
  } satisfies Feature['calls'];
  return {
    calls,
    callsAcrossMachines: {
      listThreads: (page) => (machines.all().length ? machines.list(page) : reader.listJson(page)),
    },
    cleanups: { thread: (cleanup) => cleanUpThread(parts, cleanup) },
    async recover() {
      // A fork stores no cleanup. An unfinished one is found by the key that it reserved for its records.
      for (const threadId of store.leftovers.threadIds) await cleanups.run({ kind: 'thread', threadId });
    },
  } satisfies Feature;
}
