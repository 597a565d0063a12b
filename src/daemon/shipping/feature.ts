// Commits and pushes.
import { refuseDuringMerge } from '../../thread/merge.ts';
import { findRepository } from '../../workspace/repository.ts';
import type { Core, Feature } from '../core/feature.ts';
import { existingFolder, requireFolder } from '../folders/folders.ts';
import { requireGitTrust, trustedRepository } from '../trust/git-trust.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

type Parts = Core & { workspaces: Workspaces };

const commits = () => import('./commits.ts');
const ship = () => import('../../workspace/push.ts');

export function shippingFeature({ engine, store, workspaces }: Parts) {
  const calls = {
    getRepository: async ({ cwd }) => (await ship()).branchState(await findRepository({ cwd: existingFolder(cwd) })),

    async commit({ threadId, ...options }) {
      const { head } = engine.state(threadId);
      refuseDuringMerge(head.merge);
      const cwd = requireFolder(head);
      const [{ commitChanges }, repository] = await Promise.all([commits(), findRepository({ cwd })]);
      const requireTrust = () => requireGitTrust(store, repository, cwd, 'commit');
      return commitChanges(workspaces.trackerOf(threadId).checkout, repository, requireTrust, options);
    },

    async push({ threadId, previewId }) {
      const { push, shownState } = await ship();
      const repository = await trustedRepository(store, engine.state(threadId).head, 'push');
      return push(repository, await shownState(repository, previewId));
    },
  } satisfies Feature['calls'];
  return { calls };
}
