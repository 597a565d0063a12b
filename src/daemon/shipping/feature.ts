// Commits, pushes and pull requests.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Occasion } from '../../workspace/findings.ts';
import { findRepository, type Repository } from '../../workspace/repository.ts';
import type { Core, Feature } from '../core/feature.ts';
import { existingFolder, requireFolder } from '../folders/folders.ts';
import { requireGitTrust } from '../trust/git-trust.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

type Parts = Core & { workspaces: Workspaces };

const commits = () => import('./commits.ts');
const ship = () => import('../../workspace/push.ts');
const pullRequests = () => import('../../workspace/pull-request.ts');

export function shippingFeature({ engine, store, workspaces }: Parts) {
  async function trustedRepository(threadId: string, at: Occasion = 'commit'): Promise<Repository> {
    const cwd = requireFolder(engine.state(threadId).head);
    const repository = await findRepository({ cwd });
    await requireGitTrust(store, repository, cwd, at);
    return repository;
  }

  async function refresh(threadId: string, repository: Repository, url?: string) {
    const pullRequest = await (await pullRequests()).viewPullRequest(repository, url);
    if (pullRequest) engine.act(threadId, { type: 'pullRequest', pullRequest });
    return { pullRequest: pullRequest ?? engine.state(threadId).head.pullRequest };
  }

  const calls = {
    getRepository: async ({ cwd }) => (await ship()).branchState(await findRepository({ cwd: existingFolder(cwd) })),

    async commit({ threadId, ...options }) {
      const cwd = requireFolder(engine.state(threadId).head);
      const [{ commitChanges }, repository] = await Promise.all([commits(), findRepository({ cwd })]);
      const requireTrust = () => requireGitTrust(store, repository, cwd, 'commit');
      return commitChanges(workspaces.trackerOf(threadId).checkout, repository, requireTrust, options);
    },

    async push({ threadId, previewId }) {
      const { push, shownState } = await ship();
      const repository = await trustedRepository(threadId, 'push');
      return push(repository, await shownState(repository, previewId));
    },

    async createPullRequest({ threadId, previewId, ...options }) {
      if (options.body && !options.title)
        throw new AfterturnError('invalid_input', 'A pull request with a description needs a title. Give it one.');
      const [{ push, shownState }, { baseFrom, refuseOwnBase, openPullRequest }] = await Promise.all([
        ship(),
        pullRequests(),
      ]);
      const repository = await trustedRepository(threadId, 'push');
      const base = options.base ?? (await baseFrom(repository, engine.state(threadId).head.worktree?.base));
      const state = await shownState(repository, previewId);
      await refuseOwnBase(repository, state, base);
      await push(repository, state);
      const url = await openPullRequest(repository, state, { ...options, base });
      // The pull request is recorded at once, because it exists even if its checks cannot be read.
      const number = Number(url.match(/\d+$/)?.[0] ?? 0);
      const pullRequest = { url, number, title: options.title ?? '', state: options.draft ? 'draft' : 'open' } as const;
      engine.act(threadId, { type: 'pullRequest', pullRequest: { ...pullRequest, checks: [] } });
      return refresh(threadId, repository, url).catch(() => ({ pullRequest: engine.state(threadId).head.pullRequest }));
    },

    async refreshPullRequest({ threadId }) {
      const { state, url } = engine.state(threadId).head.pullRequest ?? {};
      return refresh(
        threadId,
        await trustedRepository(threadId),
        state === 'open' || state === 'draft' ? url : undefined,
      );
    },
  } satisfies Feature['calls'];
  return { calls };
}
