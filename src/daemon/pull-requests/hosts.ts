// One client and one allowance for each forge's host.
import pLimit, { type LimitFunction } from 'p-limit';
import { AfterturnError } from '../../protocol/errors.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { Api } from '../../workspace/forge/api.ts';
import type { Forge, Project } from '../../workspace/forge/forge.ts';
import { GitHub } from '../../workspace/forge/github.ts';
import { GitLab } from '../../workspace/forge/gitlab.ts';
import { type Link, parseLink } from '../../workspace/forge/projects.ts';
import { Pace } from './pace.ts';
import type { Parts } from './parts.ts';

export interface Host {
  api: Api;
  forge: Forge;
  pace: Pace;
  /** Lookups go through it, so that an older answer never replaces a newer one. */
  queue: LimitFunction;
  /** How often in a row each pull request's comments could not be read. */
  commentFailures: Map<string, number>;
}

export class Hosts {
  readonly #parts: Parts;
  readonly #hosts = new Map<string, Host>();
  readonly #ending = new AbortController();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The shortest time between two polls. Other waits are multiples of it. */
  get pollMs(): number {
    return this.#parts.config.current.pullRequestPollSeconds * 1000;
  }

  get isClosed(): boolean {
    return this.#ending.signal.aborted;
  }

  of(project: Omit<Project, 'path'>): Host {
    const known = this.#hosts.get(project.host);
    if (known) return known;
    const pace = new Pace(() => this.#parts.clock.now(), this.pollMs);
    const api = new Api(project, pace, this.#ending.signal);
    const forge = project.kind === 'github' ? new GitHub(api) : new GitLab(api);
    const host = { api, pace, forge, queue: pLimit(1), commentFailures: new Map() };
    this.#hosts.set(project.host, host);
    return host;
  }

  get all(): Host[] {
    return [...this.#hosts.values()];
  }

  /** Throws if the thread has no pull request. */
  ofThread(threadId: string): Host & { pullRequest: PullRequest; link: Link } {
    const { pullRequest } = this.#parts.engine.state(threadId).head;
    const link = pullRequest && parseLink(pullRequest.url);
    if (!link)
      throw new AfterturnError('not_found', 'The branch has no pull request. Open one with `afterturn pr create`.');
    return { ...this.of(link), pullRequest, link };
  }

  close(): void {
    this.#ending.abort();
  }
}
