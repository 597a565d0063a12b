import { randomUUID } from 'node:crypto';
import { rm } from 'node:fs/promises';
import path from 'node:path';
import type { Head } from '../../thread/state.ts';
import { summaryOf } from '../../thread/status.ts';
import { type Agent, changedSettings, type SettingsChange } from '../agents.ts';
import type { Daemon } from '../daemon.ts';
import { handOverOf } from '../hand-over.ts';
import { requireTrust } from '../trust.ts';
import type { Calls } from './calls.ts';

export function threadCalls({ engine, reader, agents, store, paths }: Daemon) {
  function switchTo(agent: Agent, head: Head, change: SettingsChange): void {
    const settings = changedSettings(agent, agent.defaults, change);
    requireTrust(store, agent, head.cwd);
    const notice = `Switched from ${agents.find(head.agent)?.info.label ?? head.agent} to ${agent.info.label}.`;
    engine.act(head.id, {
      type: 'switchAgent',
      to: { agent: agent.info.name, settings, notice, handOver: handOverOf(reader, head.id) },
    });
  }

  return {
    listThreads: (page) => reader.list(page),
    getThread: ({ threadId, ...size }) => reader.thread(threadId, size),
    listTurns: ({ threadId, ...page }) => reader.turns(threadId, page),
    listItems: ({ threadId, ...page }) => reader.items(threadId, page),
    getItem: ({ threadId, itemId }) => reader.whole(threadId, 'item', itemId),
    getTask: ({ threadId, taskId }) => reader.whole(threadId, 'task', taskId),

    createThread({ id: given = randomUUID(), agent: name, cwd, title, ...change }) {
      const id = given.toLowerCase();
      const agent = agents.get(name);
      const settings = changedSettings(agent, agent.defaults, change);
      engine.create({ id, agent: agent.info.name, cwd: requireTrust(store, agent, cwd), title, settings });
      return reader.thread(id);
    },

    updateThread({ threadId, agent, model, effort, mode, ...patch }) {
      const { head } = engine.state(threadId);
      const switches = agent !== undefined && agent !== head.agent;
      if (switches) switchTo(agents.get(agent), head, { model, effort, mode });
      const changes = !switches && [model, effort, mode].some((value) => value !== undefined);
      const settings = changes
        ? changedSettings(agents.get(head.agent), head.settings, { model, effort, mode })
        : undefined;
      engine.act(threadId, { type: 'update', patch: { ...patch, settings } });
      return summaryOf(engine.state(threadId));
    },

    async deleteThread({ threadId }) {
      engine.delete(threadId);
      await rm(path.join(paths.attachments, threadId), { recursive: true, force: true });
      store.db.shrink();
      return {};
    },
  } satisfies Partial<Calls>;
}
