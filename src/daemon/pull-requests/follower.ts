// Polls each host for all its threads together. With nothing to follow or to search for, no timer runs.
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import { isOpen, verdictOf } from '../../protocol/pull-request-state.ts';
import { Alarm } from '../../system/alarm.ts';
import { keepGreenTask } from '../../thread/pull-request.ts';
import { hasStatus } from '../../workspace/forge/api.ts';
import { type Link, noForge, parseLink, parseRemote } from '../../workspace/forge/projects.ts';
import { branchState } from '../../workspace/push.ts';
import { findRepository } from '../../workspace/repository.ts';
import { requireFolder } from '../folders/folders.ts';
import { type Branch, Branches } from './branches.ts';
import type { Host, Hosts } from './hosts.ts';
import { FAILURES_BEFORE_PROBLEM, findPullRequests, lookUpPullRequests, noteProblem, type Wanted } from './lookup.ts';
import { type Parts, SEARCH_MS } from './parts.ts';

/** Lets the snapshot after a turn go first. */
const SETTLE_MS = 1000;

interface Search {
  cwd: string;
  until: number;
  branch?: Branch;
}

export class Follower {
  readonly branches = new Branches();
  readonly #parts: Parts;
  readonly #hosts: Hosts;
  readonly #onCurrent: (threadId: string) => void;
  /** These two are by thread. */
  readonly #followed = new Map<string, Link>();
  readonly #searches = new Map<string, Search>();
  readonly #alarms = new Map<Host, Alarm>();
  readonly #scanAlarm: Alarm;
  readonly #scans = pLimit(1);

  /** `onCurrent` is called after each lookup of a thread's pull request. */
  constructor(parts: Parts, hosts: Hosts, onCurrent: (threadId: string) => void) {
    this.#parts = parts;
    this.#hosts = hosts;
    this.#onCurrent = onCurrent;
    this.#scanAlarm = new Alarm(parts.clock, () => void this.#scans(() => this.#scan()));
  }

  /** Call it when a thread's pull request has changed, or the thread was archived, restored or deleted. */
  track(threadId: string): void {
    const head = this.#parts.engine.find(threadId)?.head;
    const isGone = !head || head.archived;
    const link = !isGone && isOpen(head.pullRequest) && parseLink(head.pullRequest?.url ?? '');
    if (isGone) this.#searches.delete(threadId);
    if (!link) return void this.#followed.delete(threadId);
    this.#followed.set(threadId, link);
    this.#schedule(this.#hosts.of(link));
  }

  /** Looks out for a pull request of the thread's branch. */
  search(threadId: string, usedAt: number): void {
    const head = this.#parts.engine.find(threadId)?.head;
    if (!head || head.archived || this.#hosts.isClosed) return;
    // The branch of a shared folder belongs to the thread that worked there last.
    for (const [other, { cwd }] of this.#searches) if (cwd === head.cwd && !head.worktree) this.#searches.delete(other);
    this.#searches.set(threadId, { cwd: head.cwd, until: usedAt + SEARCH_MS });
    this.#scanAlarm.set(this.#parts.clock.now() + SETTLE_MS);
  }

  hurry(threadId: string): void {
    const link = this.#followed.get(threadId);
    if (!link) return;
    this.#hosts.of(link).pace.hurry();
    this.#schedule(this.#hosts.of(link));
  }

  /** Looks up one thread's pull request at once, for the user. With `maySearch`, its branch may have another by now. */
  async refresh(threadId: string, maySearch = true): Promise<void> {
    const { head } = this.#parts.engine.state(threadId);
    const known = parseLink(head.pullRequest?.url ?? '');
    const lookAtBranch = async () => this.branches.at(requireFolder(head), true);
    const branch = !maySearch ? undefined : await (known ? lookAtBranch().catch(() => undefined) : lookAtBranch());
    const searched = branch && this.#wantsAnother(threadId, branch) ? branch : undefined;
    const project = searched?.source ?? known;
    if (!project) return this.#refuseUnknownHost(head.cwd);
    const host = this.#hosts.of(project);
    await host.queue(async () => {
      const wanted: Wanted = searched ? await findPullRequests(host, new Map([[threadId, searched]])) : new Map();
      if (!wanted.size && known?.host === project.host) wanted.set(threadId, known);
      const { current } = await lookUpPullRequests(this.#parts, host, wanted, { byUser: true });
      for (const id of current) this.#onCurrent(id);
    });
    this.hurry(threadId);
  }

  close(): Promise<unknown> {
    for (const alarm of [this.#scanAlarm, ...this.#alarms.values()]) alarm.set(undefined);
    return Promise.all([...this.#alarms.keys()].map(({ queue }) => queue(() => {})));
  }

  async #refuseUnknownHost(cwd: string): Promise<void> {
    const { branch, remote, url = '' } = await branchState(await findRepository({ cwd }));
    if (branch && parseRemote(url)) throw noForge(`The remote ${remote}`);
  }

  /** An open pull request is kept, unless the thread has moved on to another branch. */
  #wantsAnother(threadId: string, { name }: Branch): boolean {
    const state = this.#parts.engine.find(threadId);
    const known = state?.head.pullRequest;
    return !!state && !keepGreenTask(state) && (!isOpen(known) || (known?.branch ?? name) !== name);
  }

  /** Notices a push or a change of branch, whoever made it. */
  async #scan(): Promise<void> {
    const { clock } = this.#parts;
    for (const [threadId, search] of [...this.#searches]) {
      if (this.#hosts.isClosed) return;
      const isOver = search.until < clock.now();
      const branch = isOver ? undefined : await this.branches.at(search.cwd).catch(() => undefined);
      if (!branch && this.#searches.get(threadId) === search) this.#searches.delete(threadId);
      if (!branch || branch === search.branch) continue;
      search.branch = branch;
      const host = this.#hosts.of(branch.source);
      if (branch.mayHavePullRequest) host.pace.hurry();
      this.#schedule(host);
    }
    const isUnseen = [...this.#searches.values()].some(({ branch }) => !branch);
    if (this.#searches.size && !this.#hosts.isClosed)
      this.#scanAlarm.set(clock.now() + (isUnseen ? SETTLE_MS : this.#hosts.pollMs));
  }

  #workOf(host: Host) {
    const followed = [...this.#followed].filter(([, link]) => this.#hosts.of(link) === host);
    const searched = [...this.#searches].flatMap(([threadId, { branch }]): [string, Branch][] =>
      branch?.mayHavePullRequest && this.#hosts.of(branch.source) === host && this.#isUnsettled(threadId, branch)
        ? [[threadId, branch]]
        : [],
    );
    return { followed, searched, isEmpty: !followed.length && !searched.length };
  }

  /** A branch whose pull request was merged is finished with, until it is pushed again. */
  #isUnsettled(threadId: string, branch: Branch): boolean {
    const known = this.#parts.engine.find(threadId)?.head.pullRequest;
    const isFinished = known?.state === 'merged' && known.branch === branch.name && known.headCommit === branch.pushed;
    return !isFinished && this.#wantsAnother(threadId, branch);
  }

  /** Applies a changed `pullRequestPollSeconds` to the waits that have already begun. */
  repace(): void {
    for (const host of this.#hosts.all) {
      host.pace.baseMs = this.#hosts.pollMs;
      this.#schedule(host);
    }
    if (this.#searches.size) this.#scanAlarm.set(this.#parts.clock.now() + SETTLE_MS);
  }

  #schedule(host: Host): void {
    if (this.#hosts.isClosed) return;
    const alarm = this.#alarms.get(host) ?? new Alarm(this.#parts.clock, () => void host.queue(() => this.#poll(host)));
    this.#alarms.set(host, alarm);
    // The short wait lets the threads that are found at the same moment share a request.
    alarm.set(Math.max(host.pace.dueAt, this.#parts.clock.now() + SETTLE_MS / 10));
  }

  async #poll(host: Host): Promise<void> {
    const { engine, clock, log } = this.#parts;
    const { pace } = host;
    if (this.#hosts.isClosed || pace.dueAt > clock.now()) return this.#schedule(host);
    const { followed, searched, isEmpty } = this.#workOf(host);
    if (isEmpty) return;
    try {
      const spentBefore = pace.spent;
      const found = await findPullRequests(host, new Map(searched));
      const searchCost = pace.spent - spentBefore;
      const { cost, hasChanged, current } = await lookUpPullRequests(
        this.#parts,
        host,
        new Map([...followed, ...found]),
      );
      const states = current.flatMap((threadId) => engine.find(threadId) ?? []);
      const isActive = states.some(
        (state) => keepGreenTask(state) || verdictOf(state.head.pullRequest?.checks ?? []) === 'pending',
      );
      pace.polled({ cost: cost + searchCost, hasChanged, isActive });
      for (const threadId of current) this.#onCurrent(threadId);
    } catch (error) {
      if (this.#hosts.isClosed) return;
      pace.failed();
      if (pace.failures === 1) log(`cannot look up pull requests on ${host.api.host}: ${messageOf(error)}`);
      if (pace.failures >= FAILURES_BEFORE_PROBLEM || hasStatus(error, 401)) this.#report(followed, error);
    }
    this.#schedule(host);
  }

  #report(followed: [string, Link][], error: unknown): void {
    try {
      noteProblem(this.#parts, [...new Map(followed).keys()], messageOf(error));
    } catch (failure) {
      this.#parts.log('cannot record that a pull request is not followed', failure);
    }
  }
}
