// Calls that come before a thread: agents, folders, trust and the demo.
import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import path from 'node:path';
import type { Calls } from '../core/calls.ts';
import { withCleanup } from '../core/cleanups.ts';
import type { Daemon } from '../daemon.ts';
import { consentKey } from '../delegation/consent.ts';
import { existingFolder, listFolders } from '../folders/folders.ts';
import { foundByAll } from '../trust/git-trust.ts';
import { grantTrust, requireTrust, trustIn, trustKey, trustOf } from '../trust/trust.ts';
import { changedSettings } from './agents.ts';

const THREADS_FOR_PROJECTS = 500;

export function setupCalls(daemon: Daemon) {
  const { agents, catalogs, link, store, engine, reader, paths } = daemon;
  return {
    listAgents: () => ({ agents: agents.list(), defaultAgent: agents.defaultName }),

    checkAgent({ agent }) {
      const { adapter, launch } = agents.get(agent);
      return adapter.check(launch);
    },

    getCatalog: ({ agent, cwd, known }) =>
      known ? catalogs.known(agents.get(agent), cwd) : catalogs.get(link, agents.get(agent), cwd),

    warmAgent({ agent: name, id: given, cwd: folder, ...change }) {
      const id = given.toLowerCase();
      const agent = agents.get(name);
      const cwd = requireTrust(store, agent, folder);
      const settings = changedSettings(agent, agent.defaults, change);
      if (engine.ledger.state(id) || !agent.adapter.startsWithoutTrace?.(cwd)) return {};
      link.startAhead({ threadId: id, command: { type: 'start', agent: name, cwd, settings }, launch: agent.launch });
      return {};
    },

    listProjects() {
      const real = store.heads.recent(THREADS_FOR_PROJECTS).filter(({ agent }) => !agents.find(agent)?.info.scripted);
      return { projects: [...new Set(real.map(({ cwd, worktree }) => worktree?.project ?? cwd))] };
    },

    listFolders: (input) => listFolders(input.path),

    async findFiles({ cwd, q }) {
      const { findFiles } = await import('../folders/file-finder.ts');
      return { files: await findFiles(existingFolder(cwd), q) };
    },

    async getTrust({ cwd: folder, agent, all }) {
      const cwd = existingFolder(folder);
      return all ? trustIn(store, cwd, await foundByAll(agents, cwd)) : trustOf(store, agents.get(agent), cwd);
    },

    async setTrust({ cwd: folder, trusted = true, shown }) {
      const cwd = existingFolder(folder);
      if (trusted) grantTrust(store, cwd, await foundByAll(agents, cwd), shown);
      else for (const key of [trustKey(store, cwd), consentKey(store, cwd)]) store.setMeta(key, undefined);
      return trustOf(store, agents.get(), cwd);
    },

    async startDemo() {
      const { createSample, DEMO } = await import('../../agents/demo/sample.ts');
      const id = randomUUID();
      const folder = path.join(paths.demos, id.slice(0, 8));
      await withCleanup(daemon, { kind: 'thread', threadId: id, folder }, async () => {
        const sample = path.join(folder, 'sample');
        mkdirSync(sample, { recursive: true, mode: 0o700 });
        await createSample(sample);
        engine.create({ id, agent: 'demo', cwd: existingFolder(sample), title: DEMO.title, settings: {} });
      });
      for (const text of DEMO.messages) {
        engine.act(id, { type: 'send', message: { id: randomUUID(), text, attachments: [], whenBusy: 'queue' } });
      }
      return reader.thread(id);
    },
  } satisfies Partial<Calls>;
}
