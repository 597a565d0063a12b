// Diffs, set-up output and shipping.
import { AfterturnError } from '../../protocol/errors.ts';
import { OBJECT_ID } from '../../protocol/git-objects.ts';
import { patchBetween, readBlob } from '../../workspace/diff.ts';
import type { Occasion } from '../../workspace/findings.ts';
import { patchesBetween } from '../../workspace/patches.ts';
import { findRepository, type Repository } from '../../workspace/repository.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { existingFolder, requireFolder } from '../folders/folders.ts';
import { requireGitTrust } from '../trust/git-trust.ts';

const diffs = () => import('./diffs.ts');
const commits = () => import('./commits.ts');
const ship = () => import('../../workspace/ship.ts');
const pullRequests = () => import('../../workspace/pull-request.ts');

export function gitCalls(daemon: Daemon) {
  const { engine, store, workspaces } = daemon;
  const reviewOf = async (threadId: string) => (await workspaces.trackerOf(threadId).checkout.snapshots()).review;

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

  return {
    getRepository: async ({ cwd }) => (await ship()).branchState(await findRepository({ cwd: existingFolder(cwd) })),

    getSetup({ threadId }) {
      const setup = engine.state(threadId).head.worktree?.setup;
      if (!setup) throw new AfterturnError('not_found', 'This thread has no set-up command.');
      return { ...setup, ...workspaces.setups.outputOf(threadId) };
    },

    async getDiff({ threadId, turn, ...rest }) {
      if (turn && (rest.view || rest.base))
        throw new AfterturnError('invalid_input', 'Choose either a turn, or a view and its base.');
      const { turnDiff, checkoutDiff } = await diffs();
      return turn ? turnDiff(daemon, threadId, turn, rest.counts) : checkoutDiff(daemon, threadId, rest);
    },

    getDiffVersion: async ({ threadId }) => ({
      version: await (await diffs()).diffVersion(workspaces.trackerOf(threadId).checkout),
    }),

    getPatch: async ({ threadId, before, after, context }) =>
      patchBetween(await reviewOf(threadId), before, after, context),

    getPatches: async ({ threadId, files }) => ({ patches: await patchesBetween(await reviewOf(threadId), files) }),

    async getBlob({ threadId, blobId }) {
      if (!OBJECT_ID.test(blobId))
        throw new AfterturnError('invalid_input', 'Give the `id` of a file version in a diff.');
      return readBlob(await reviewOf(threadId), blobId);
    },

    async commit({ threadId, ...wishes }) {
      const cwd = requireFolder(engine.state(threadId).head);
      const [{ commitChanges }, repository] = await Promise.all([commits(), findRepository({ cwd })]);
      const requireTrust = () => requireGitTrust(store, repository, cwd, 'commit');
      return commitChanges(workspaces.trackerOf(threadId).checkout, repository, requireTrust, wishes);
    },

    async push({ threadId, previewId }) {
      const { push, shownState } = await ship();
      const repository = await trustedRepository(threadId, 'push');
      return push(repository, await shownState(repository, previewId));
    },

    async createPullRequest({ threadId, previewId, ...wishes }) {
      if (wishes.body && !wishes.title)
        throw new AfterturnError('invalid_input', 'A pull request with a description needs a title. Give it one.');
      const [{ push, shownState }, { baseFrom, refuseOwnBase, openPullRequest }] = await Promise.all([
        ship(),
        pullRequests(),
      ]);
      const repository = await trustedRepository(threadId, 'push');
      const base = wishes.base ?? (await baseFrom(repository, engine.state(threadId).head.worktree?.base));
      const state = await shownState(repository, previewId);
      await refuseOwnBase(repository, state, base);
      await push(repository, state);
      const url = await openPullRequest(repository, state, { ...wishes, base });
      // It exists now, even if its checks cannot be read.
      const number = Number(url.match(/\d+$/)?.[0] ?? 0);
      const pullRequest = { url, number, title: wishes.title ?? '', state: wishes.draft ? 'draft' : 'open' } as const;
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
  } satisfies Partial<Calls>;
}
