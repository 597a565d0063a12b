// What Afterturn needs from a forge. GitHub and GitLab each implement it.
import type { MergeMethod } from '../../protocol/merge.ts';
import type { Check, PullRequest, PullRequestComment } from '../../protocol/pull-requests.ts';

export interface Project {
  kind: 'github' | 'gitlab';
  host: string;
  /** Such as `owner/name` or `group/subgroup/name`. */
  path: string;
}

/** A pull request or an issue. */
export interface Numbered {
  path: string;
  number: number;
}

/** A branch of the project `source`, whose pull request would be in the project `path`. */
export interface Proposal {
  path: string;
  source: string;
  branch: string;
}

export interface Found extends Pick<PullRequest, 'number' | 'state' | 'headCommit'> {}

export interface Status {
  pullRequest: PullRequest;
  /** The project that has the branch. */
  source?: string;
  /** It changes when a comment is added. */
  commentsVersion: string;
}

export interface Comment extends PullRequestComment {
  /** What the forge needs to look up the author's access. */
  authorId: string;
  /** The author has some tie to the project, which need not be write access. */
  isMember?: boolean;
  /** The project is in the author's own account. */
  isOwner?: boolean;
}

export interface IssueText {
  title: string;
  url: string;
  /** The description comes first. */
  posts: { author: string; text: string }[];
}

/** One host, through the user's own sign-in. Lists are read to their last page. */
export interface Forge {
  /** For each proposal, its pull requests, newest first. Many proposals share a request. */
  find(proposals: Proposal[]): Promise<Found[][]>;
  /** For each pull request, its status, or nothing if it cannot be seen. Many share a request. */
  statuses(pulls: Numbered[]): Promise<(Status | undefined)[]>;
  comments(pull: Numbered): Promise<Comment[]>;
  /** Whether the author is a person who may push to the project. */
  canWrite(path: string, comment: Comment): Promise<boolean>;
  /** The log of a check, or else what the check says of itself. */
  log(path: string, check: Check): Promise<string>;
  /** Merges only if the branch is still at `commit`, and never overrides the project's rules. */
  merge(pull: Numbered, commit: string, method?: MergeMethod): Promise<void>;
  issue(issue: Numbered): Promise<IssueText>;
}

export const isSamePath = (one?: string, other?: string) => !!one && one.toLowerCase() === other?.toLowerCase();

/** A link from a forge is shown in pages, so it must not be a script. */
export const webAddress = (url?: string | null) => (url && /^https?:\/\//.test(url) ? url : undefined);

export function inBatches<Entry>(entries: Entry[], size: number): Entry[][] {
  return Array.from({ length: Math.ceil(entries.length / size) }, (_, at) => entries.slice(at * size, (at + 1) * size));
}
