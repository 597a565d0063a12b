// Choosing a folder for a thread, and pointing a thread at a folder that was moved.
import { summaryOf } from '../../thread/status.ts';
import type { Agents } from '../agents/agents.ts';
import type { Feature } from '../core/feature.ts';
import { existingFolder, listFolders, missingFolder } from './folders.ts';
import type { Parts } from './moving.ts';

const THREADS_FOR_PROJECTS = 500;

export function foldersFeature(parts: Parts & { agents: Agents }) {
  const { engine, store, agents } = parts;
  const calls = {
    listProjects() {
      const real = store.heads.recent(THREADS_FOR_PROJECTS).filter(({ agent }) => !agents.find(agent)?.info.scripted);
      return { projects: [...new Set(real.map(({ cwd, worktree }) => worktree?.project ?? cwd))] };
    },
    listFolders: (input) => listFolders(input.path),
    async findFiles({ cwd, q }) {
      const { findFiles } = await import('./file-finder.ts');
      return { files: await findFiles(existingFolder(cwd), q) };
    },
    checkFolder: ({ threadId }) => ({ missing: missingFolder(engine.state(threadId).head) }),
    async moveThread({ threadId, cwd }) {
      const others = await (await import('./moving.ts')).moveThread(parts, threadId, cwd);
      return { thread: summaryOf(engine.state(threadId)), others };
    },
  } satisfies Feature['calls'];
  return { calls };
}
