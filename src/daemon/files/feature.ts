// Reading, saving, listing and finding the files of a thread's checkout.
import { rm } from 'node:fs/promises';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './area.ts';

declare module '../core/cleanups.ts' {
  interface CleanupKinds {
    save: { temporary: string };
  }
}

const read = () => import('./read.ts');
const browse = () => import('./browse.ts');

export function filesFeature(parts: Parts) {
  const areaOf = async (threadId: string) => (await import('./area.ts')).areaOf(parts, threadId);
  return {
    calls: {
      getFile: async ({ threadId, path }) => (await read()).readFile(await areaOf(threadId), path),
      getFileBytes: async ({ threadId, path }) => (await read()).readBytes(await areaOf(threadId), path),
      // A save waits for a rewind or a merge that is changing the checkout, and a later message waits for the save.
      saveFile: ({ threadId, ...input }, _bytes, caller) =>
        parts.gate.inOrder(threadId, async () =>
          (await import('./save.ts')).saveFile(parts, await areaOf(threadId), input, caller),
        ),
      listFiles: async ({ threadId, path }) => (await browse()).listFolder(await areaOf(threadId), path),
      searchFiles: async ({ threadId, q }) => ({
        files: await (await browse()).searchFiles(await areaOf(threadId), q),
      }),
      locateFiles: async ({ threadId, names, exact }) => ({
        files: await (await browse()).locateFiles(await areaOf(threadId), names, exact),
      }),
    },
    cleanups: { save: ({ temporary }) => rm(temporary, { force: true }) },
  } satisfies Feature;
}
