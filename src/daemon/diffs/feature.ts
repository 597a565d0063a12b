// What changed in a thread's files: in one turn, or in its whole checkout.
import { AfterturnError } from '../../protocol/errors.ts';
import { OBJECT_ID } from '../../protocol/git-objects.ts';
import { patchBetween, readBlob } from '../../workspace/diff.ts';
import { patchesBetween } from '../../workspace/patches.ts';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './diffs.ts';

const diffs = () => import('./diffs.ts');

export function diffsFeature(parts: Parts) {
  const { workspaces } = parts;
  const reviewOf = async (threadId: string) => (await workspaces.readerOf(threadId).checkout.snapshots()).review;

  const calls = {
    getDiff: async ({ threadId, ...input }) => (await diffs()).getDiff(parts, threadId, input),

    async markViewed({ threadId, files, viewed }) {
      (await import('./viewed.ts')).setViewed(workspaces.notes, parts.engine.state(threadId).head.id, files, viewed);
      return { viewed };
    },

    getDiffVersion: async ({ threadId }) => ({
      version:
        parts.engine.state(threadId).head.worktree?.removed?.commit ??
        (await (await diffs()).diffVersion(workspaces.trackerOf(threadId).checkout)),
    }),

    getPatch: async ({ threadId, before, after, ...options }) =>
      patchBetween(await reviewOf(threadId), before, after, options),

    getPatches: async ({ threadId, files, ignoreWhitespace }) => ({
      patches: await patchesBetween(await reviewOf(threadId), files, ignoreWhitespace),
    }),

    async getBlob({ threadId, blobId }) {
      if (!OBJECT_ID.test(blobId))
        throw new AfterturnError('invalid_input', 'Give the `id` of a file version in a diff.');
      return readBlob(await reviewOf(threadId), blobId);
    },
  } satisfies Feature['calls'];
  return { calls };
}
