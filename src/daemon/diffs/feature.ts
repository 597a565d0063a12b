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
    async getDiff({ threadId, turn, ...rest }) {
      if (turn && (rest.view || rest.base))
        throw new AfterturnError('invalid_input', 'Choose either a turn, or a view and its base.');
      const { turnDiff, checkoutDiff } = await diffs();
      return turn ? turnDiff(parts, threadId, turn, rest.counts) : checkoutDiff(parts, threadId, rest);
    },

    getDiffVersion: async ({ threadId }) => ({
      version:
        parts.engine.state(threadId).head.worktree?.removed?.commit ??
        (await (await diffs()).diffVersion(workspaces.trackerOf(threadId).checkout)),
    }),

    getPatch: async ({ threadId, before, after, context }) =>
      patchBetween(await reviewOf(threadId), before, after, context),

    getPatches: async ({ threadId, files }) => ({ patches: await patchesBetween(await reviewOf(threadId), files) }),

    async getBlob({ threadId, blobId }) {
      if (!OBJECT_ID.test(blobId))
        throw new AfterturnError('invalid_input', 'Give the `id` of a file version in a diff.');
      return readBlob(await reviewOf(threadId), blobId);
    },
  } satisfies Feature['calls'];
  return { calls };
}
