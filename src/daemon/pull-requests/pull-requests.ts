// What the user can do with a thread's pull request.
import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Input } from '../../protocol/inputs.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { isOpen } from '../../protocol/pull-request-state.ts';
import type { PullRequestDetails } from '../../protocol/pull-requests.ts';
import { keepGreenTask } from '../../thread/pull-request.ts';
import { baseFrom, prepareToOpen, refuseOwnBase } from '../../workspace/forge/create.ts';
import { isSamePath } from '../../workspace/forge/forge.ts';
import { NO_REBASE } from '../../workspace/forge/gitlab.ts';
import { parseLink } from '../../workspace/forge/projects.ts';
import { push, shownState } from '../../workspace/push.ts';
import { commitOf } from '../../workspace/repository.ts';
import { trustedRepository } from '../trust/git-trust.ts';
import { mayWake } from './access.ts';
import { Follower } from './follower.ts';
import { Hosts } from './hosts.ts';
import { readIssue } from './issue.ts';
import { KeepGreen } from './keep-green.ts';
import { readComments, readNotes, updateNotes } from './notes.ts';
import type { Parts } from './parts.ts';
import { idsOf, wakeFor } from './wakes.ts';

const invalid = (message: string) => new AfterturnError('invalid_input', message);

export class PullRequests {
  readonly follower: Follower;
  readonly keepGreen: KeepGreen;
  readonly #parts: Parts;
  readonly #hosts: Hosts;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#hosts = new Hosts(parts);
    this.follower = new Follower(parts, this.#hosts, (threadId) => this.keepGreen.advance(threadId, true));
    this.keepGreen = new KeepGreen(parts, this.#hosts, this.follower);
  }

  issue(input: Input<'getIssue'>) {
    return readIssue(this.#hosts, input);
  }

  /** Reads only what is stored. */
  details(threadId: string): PullRequestDetails {
    const state = this.#parts.engine.state(threadId);
    const task = keepGreenTask(state);
    // This first frees what a stopped round never sent.
    this.keepGreen.roundOf(threadId);
    const notes = readNotes(this.#parts, threadId);
    const bots = [...(task?.trigger.bots ?? []), ...this.#parts.config.current.pullRequestBots];
    return {
      pullRequest: state.head.pullRequest,
      comments: readComments(this.#parts, threadId).map((comment) => {
        const { authorId, isMember, isOwner, ...shown } = comment;
        return { ...shown, mayWake: mayWake(comment, notes, bots) };
      }),
      sent: notes.sent,
      keepGreen: task && {
        taskId: task.id,
        bots: task.trigger.bots,
        merge: task.trigger.merge,
        progress: task.progress,
      },
    };
  }

  async create(threadId: string, { previewId, ...wishes }: Input<'createPullRequest'>) {
    const { engine, store } = this.#parts;
    if (wishes.body && !wishes.title) throw invalid('A pull request with a description needs a title. Give it one.');
    const { head } = engine.state(threadId);
    const repository = await trustedRepository(store, head, 'push');
    const base = wishes.base ?? (await baseFrom(repository, head.worktree?.base));
    const shown = await shownState(repository, previewId);
    await refuseOwnBase(repository, shown, base);
    const open = await prepareToOpen(repository, shown, (project) => this.#hosts.of(project).api);
    // The forge took a while to answer, so the branch is compared with the preview once more.
    await push(repository, await shownState(repository, shown.previewId));
    const url = await open({ ...wishes, base }).catch(async (error: unknown) => {
      // The branch may have one already, and the thread should then show it.
      await this.follower.refresh(threadId).catch(() => {});
      throw error;
    });
    // The pull request is recorded at once, because it exists even if its checks cannot be read.
    const known = { url, number: parseLink(url)?.number ?? 0, title: wishes.title ?? '', checks: [] };
    engine.act(threadId, { type: 'pullRequest', pullRequest: { ...known, state: wishes.draft ? 'draft' : 'open' } });
    await this.follower.refresh(threadId, false).catch(() => {});
    return { pullRequest: engine.state(threadId).head.pullRequest };
  }

  async send(threadId: string, { id = randomUUID(), ...wanted }: Input<'sendPullRequestFeedback'>) {
    const { engine, gate } = this.#parts;
    const { pullRequest } = this.#hosts.ofThread(threadId);
    if (engine.state(threadId).head.archived) throw invalid('This thread is archived. Restore it first.');
    const stored = readComments(this.#parts, threadId);
    const failed = pullRequest.checks.filter(({ status }) => status === 'failed');
    const gone = (what: string) =>
      new AfterturnError('not_found', `The pull request has no ${what}. Look at it again.`);
    const checks = (wanted.checks ?? []).flatMap((given) => {
      const found = failed.filter((check) => check.id === given || check.name === given);
      if (!found.length) throw gone(`failed check "${given}"`);
      return found;
    });
    const comments = (wanted.comments ?? []).map((given) => {
      const found = stored.find((comment) => comment.id === given);
      if (!found) throw gone(`comment "${given}"`);
      return found;
    });
    const feedback = { checks: [...new Set(checks)], comments: [...new Set(comments)] };
    if (!checks.length && !comments.length) throw invalid('Name a failed check or a comment to send.');
    await this.keepGreen.inOrder(threadId, async () => {
      const task = keepGreenTask(engine.state(threadId));
      const wakeId = `pull-request-${id}`;
      const isRepeat = readNotes(this.#parts, threadId).lastSendId === id;
      if (isRepeat) return;
      if (task && !this.keepGreen.roundOf(threadId))
        await this.keepGreen.startRound(threadId, task.id, feedback, wakeId);
      else {
        const wake = await wakeFor(this.#hosts, threadId, feedback, { id: wakeId, taskId: task?.id });
        await gate.submit(threadId, { type: 'wake', wake });
      }
      const sent = [...new Set([...readNotes(this.#parts, threadId).sent, ...idsOf(feedback)])];
      updateNotes(this.#parts, threadId, { sent, lastSendId: id });
    });
    return { sent: idsOf(feedback) };
  }

  async turnOnKeepGreen(threadId: string, { bots = [], merge, previewId }: Input<'keepGreen'>) {
    const { engine, store, gate, clock } = this.#parts;
    const { head } = engine.state(threadId);
    const repository = await trustedRepository(store, head, 'push');
    // This also finds a tool that is missing or signed out.
    await this.follower.refresh(threadId);
    const { pullRequest, link } = this.#openOne(threadId);
    const allowedTip = await commitOf(repository, 'HEAD');
    const { branch, remote, url: remoteUrl } = await shownState(repository, previewId);
    const { source } = (await this.follower.branches.at(head.cwd, true)) ?? {};
    if (!branch || !remote || branch !== pullRequest.branch)
      throw invalid(`The checkout is not on ${pullRequest.branch}, the pull request's branch. Switch to it first.`);
    if (source && !isSamePath(source.path, readNotes(this.#parts, threadId).source))
      throw invalid(`${branch} is pushed to ${source.path}, which is not where the pull request has its branch.`);
    if (merge === 'rebase' && link.kind === 'gitlab') throw invalid(NO_REBASE);
    const method = merge === true ? ('default' as const) : merge || undefined;
    const text = `Failed checks and review comments wake the agent, and its fix is pushed to ${remote}/${branch}.${method ? ' The pull request is merged once it is green.' : ''}`;
    const expiresAt = clock.now() + LIMITS.keepGreenDays * 86_400_000;
    const trigger = {
      on: 'pull_request',
      url: pullRequest.url,
      branch,
      remote,
      remoteUrl,
      bots,
      merge: method,
      text,
      expiresAt,
    } as const;
    await gate.admit(threadId, 'addTrigger', () => {
      const isKeeper = (id: string) => id !== threadId && keepGreenTask(engine.state(id))?.trigger.url === trigger.url;
      const other = store.heads.leading().find(({ id }) => isKeeper(id));
      if (other) throw invalid(`"${other.title}" already keeps this pull request green. Turn it off there first.`);
      updateNotes(this.#parts, threadId, { allowedTip, hold: undefined });
      engine.act(threadId, { type: 'keepGreen', id: randomUUID(), trigger });
    });
    this.keepGreen.advance(threadId, true);
    return this.details(threadId);
  }

  async merge(threadId: string, { commit, method }: Input<'mergePullRequest'>) {
    await this.follower.refresh(threadId, false);
    const current = () => ({ pullRequest: this.#parts.engine.state(threadId).head.pullRequest });
    const { state, headCommit = '' } = this.#hosts.ofThread(threadId).pullRequest;
    if (!headCommit.startsWith(commit)) {
      const moved = `The pull request is at ${headCommit.slice(0, 10)}, and not at ${commit.slice(0, 10)}.`;
      throw new AfterturnError('files_changed', `${moved} Nothing was merged. Look at it again.`);
    }
    if (state === 'merged') return current();
    const { forge, link } = this.#openOne(threadId);
    if (state === 'draft') throw invalid('The pull request is a draft. Mark it as ready first.');
    await forge.merge(link, headCommit, method);
    // The merge has happened, and a later poll will show it if this lookup fails.
    await this.follower.refresh(threadId, false).catch(() => {});
    return current();
  }

  close(): Promise<unknown> {
    this.#hosts.close();
    return this.follower.close();
  }

  #openOne(threadId: string) {
    const found = this.#hosts.ofThread(threadId);
    const { number, state, problem } = found.pullRequest;
    if (!isOpen({ state })) throw new AfterturnError('already_closed', `Pull request ${number} is already ${state}.`);
    if (problem) throw new AfterturnError('git_failed', problem);
    return found;
  }
}
