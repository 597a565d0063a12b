// Finds, follows, fixes and merges threads' pull requests. Nothing of it is loaded until there is work.
import { LIMITS } from '../../protocol/limits.ts';
import { keepGreenTask } from '../../thread/pull-request.ts';
import { hasReplied } from '../../thread/status.ts';
import { mayBeRepository } from '../../workspace/repository.ts';
import type { Feature } from '../core/feature.ts';
import { type Parts, SEARCH_MS } from './parts.ts';
import type { PullRequests } from './pull-requests.ts';

/** The first clients are served first. */
const START_DELAY_MS = 2000;

export function pullRequestsFeature(parts: Parts) {
  const { engine, store, clock, log } = parts;
  let loading: Promise<PullRequests> | undefined;
  let cancelStart: (() => void) | undefined;
  let isOn = false;

  function load(): Promise<PullRequests> {
    loading ??= import('./pull-requests.ts').then(({ PullRequests }) => new PullRequests(parts));
    return loading;
  }
  function inBackground(work: (loaded: PullRequests) => unknown): void {
    if (!isOn) return;
    load()
      .then((loaded) => isOn && work(loaded))
      .catch((error: unknown) => log('cannot follow the pull requests', error));
  }

  function resume(): void {
    const followed = store.heads.withOpenPullRequest();
    const recent = store.heads
      .recent(LIMITS.searchedBranches)
      .filter(({ updatedAt, cwd }) => updatedAt > clock.now() - SEARCH_MS && mayBeRepository(cwd));
    if (!followed.length && !recent.length) return;
    inBackground(({ follower, keepGreen }) => {
      for (const { id, updatedAt } of recent.reverse()) follower.search(id, updatedAt);
      for (const { id } of followed) {
        follower.track(id);
        keepGreen.advance(id, false);
      }
    });
  }

  return {
    calls: {
      getIssue: async (input) => (await load()).issue(input),
      getPullRequest: async ({ threadId }) => (await load()).details(threadId),
      createPullRequest: async ({ threadId, ...input }) => (await load()).create(threadId, input),
      sendPullRequestFeedback: async ({ threadId, ...input }) => (await load()).send(threadId, input),
      keepGreen: async ({ threadId, ...input }) => (await load()).turnOnKeepGreen(threadId, input),
      mergePullRequest: async ({ threadId, ...input }) => (await load()).merge(threadId, input),
      async refreshPullRequest({ threadId }) {
        await (await load()).follower.refresh(threadId);
        return { pullRequest: engine.state(threadId).head.pullRequest };
      },
    },
    start() {
      isOn = true;
      cancelStart = clock.after(START_DELAY_MS, resume);
    },
    reconfigure(before) {
      if (loading && before.pullRequestPollSeconds !== parts.config.current.pullRequestPollSeconds)
        inBackground(({ follower }) => follower.repace());
    },
    observe({ before, state, deleted }) {
      const { head } = state;
      if (before?.head === head && !deleted) return;
      const { id, pullRequest, archived, lastTurn, worktree } = head;
      const isMovedOrGone = deleted || before?.head.archived !== archived || before.head.cwd !== head.cwd;
      if ((pullRequest || loading) && (isMovedOrGone || before?.head.pullRequest !== pullRequest))
        inBackground(({ follower }) => follower.track(id));
      if (deleted || state.turn) return;
      const wasUsed = before ? isMovedOrGone || before.head.lastTurn !== lastTurn : !!worktree;
      if (wasUsed && mayBeRepository(head.cwd)) inBackground(({ follower }) => follower.search(id, clock.now()));
      if (keepGreenTask(state) && hasReplied(state) && !(before && hasReplied(before)))
        inBackground(({ keepGreen }) => keepGreen.advance(id, false));
    },
    async stop() {
      isOn = false;
      cancelStart?.();
      await (await loading)?.close();
    },
  } satisfies Feature;
}
