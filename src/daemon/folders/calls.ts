// A thread's folder: where it is, and what goes with the thread.
import { summaryOf } from '../../thread/status.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { previewArchive, previewDelete } from '../threads/removal.ts';
import { missingFolder } from './folders.ts';

export function folderCalls(daemon: Daemon) {
  const { engine } = daemon;
  return {
    previewArchive: ({ threadId }) => previewArchive(daemon, threadId),
    previewDelete: ({ threadId }) => previewDelete(daemon, threadId),
    checkFolder: ({ threadId }) => ({ missing: missingFolder(engine.state(threadId).head) }),

    async moveThread({ threadId, cwd }) {
      const others = await (await import('../workspace/moving.ts')).moveThread(daemon, threadId, cwd);
      return { thread: summaryOf(engine.state(threadId)), others };
    },
  } satisfies Partial<Calls>;
}
