// The GraphQL queries for GitLab, and the translation of its answers, without I/O.
import type { Check, PullRequest } from '../../protocol/pull-requests.ts';
import type { Page } from './api.ts';
import { type Comment, webAddress } from './forge.ts';

const PAGE = 'pageInfo { hasNextPage endCursor }';
const JOBS = `${PAGE} nodes { id name status allowFailure }`;

export const FIND = `query($path: ID!, $branches: [String!], $after: String) {
  project(fullPath: $path) { mergeRequests(sourceBranches: $branches, sort: CREATED_DESC, first: 100, after: $after) {
    ${PAGE} nodes { iid state draft sourceBranch diffHeadSha sourceProject { fullPath } }
  } }
}`;

export const STATUSES = `query($path: ID!, $iids: [String!]) {
  project(fullPath: $path) { mergeRequests(iids: $iids, first: 25) { nodes {
    iid webUrl title state draft updatedAt userNotesCount conflicts detailedMergeStatus
    sourceBranch targetBranch diffHeadSha sourceProject { fullPath } approvedBy(first: 1) { nodes { username } }
    headPipeline { id iid sha status project { fullPath } jobs(retried: false, first: 100) { ${JOBS} } }
  } } }
}`;

export const MORE_JOBS = `query($path: ID!, $iid: ID!, $after: String) {
  project(fullPath: $path) { pipeline(iid: $iid) { jobs(retried: false, first: 100, after: $after) { ${JOBS} } } }
}`;

export interface Job {
  id: string;
  name: string;
  status: string;
  allowFailure: boolean;
}

export interface Pipeline extends Record<'id' | 'iid' | 'sha' | 'status', string> {
  project: { fullPath: string };
  jobs: Page<Job>;
}

type Text = 'iid' | 'webUrl' | 'title' | 'state' | 'updatedAt' | 'sourceBranch' | 'targetBranch';

export interface MergeRequest extends Record<Text, string> {
  draft: boolean;
  conflicts: boolean;
  userNotesCount: number;
  detailedMergeStatus: string | null;
  diffHeadSha: string | null;
  sourceProject: { fullPath: string } | null;
  approvedBy: { nodes: unknown[] } | null;
  headPipeline: Pipeline | null;
}

export interface Note {
  id: number;
  body: string;
  created_at: string;
  system: boolean;
  resolved?: boolean;
  author: { id: number; username: string };
  position?: { new_path?: string; old_path?: string; new_line?: number | null; old_line?: number | null } | null;
}

const OUTCOMES: Record<string, Pick<Check, 'status' | 'cancelled'>> = {
  SUCCESS: { status: 'passed' },
  SKIPPED: { status: 'skipped' },
  FAILED: { status: 'failed' },
  CANCELED: { status: 'failed', cancelled: true },
};

const REVIEWS: Record<string, PullRequest['review']> = {
  REQUESTED_CHANGES: 'changes_requested',
  NOT_APPROVED: 'required',
};

export const stateOf = ({ state, draft }: MergeRequest): PullRequest['state'] =>
  state === 'merged' || state === 'closed' ? state : draft ? 'draft' : 'open';

/** A job's id has its project, because the pipeline of a fork's branch can run in the fork. */
export function checksOf(pipeline: Pipeline, jobs: Job[], origin: string): Check[] {
  const { fullPath } = pipeline.project;
  const checkOf = (kind: string, { id, name, status, allowFailure }: Job): Check => {
    const number = id.replace(/.*\//, '');
    const outcome = allowFailure && ['FAILED', 'CANCELED', 'MANUAL'].includes(status) ? 'SKIPPED' : status;
    const url = `${origin}/${fullPath}/-/${kind}/${number}`;
    return { id: `${fullPath}:${kind}:${number}`, name, ...(OUTCOMES[outcome] ?? { status: 'pending' }), url };
  };
  const checks = jobs.map((job) => checkOf('jobs', job));
  // A pipeline can fail or wait without any such job, as it does when its configuration is wrong.
  const whole = checkOf('pipelines', { ...pipeline, name: 'Pipeline', allowFailure: false });
  return checks.some(({ status }) => status === whole.status) ? checks : [...checks, whole];
}

export function pullRequestOf(node: MergeRequest, checks: Check[]): PullRequest {
  return {
    url: webAddress(node.webUrl) ?? '',
    number: Number(node.iid),
    title: node.title,
    state: stateOf(node),
    checks,
    branch: node.sourceBranch,
    base: node.targetBranch,
    headCommit: node.diffHeadSha ?? undefined,
    hasConflicts: node.conflicts,
    review: REVIEWS[node.detailedMergeStatus ?? ''] ?? (node.approvedBy?.nodes.length ? 'approved' : undefined),
  };
}

export function commentOf({ id, author, position, ...note }: Note, url: string, ownId: number): Comment {
  return {
    id: String(id),
    author: author.username,
    authorId: String(author.id),
    isOwn: author.id === ownId || undefined,
    at: Date.parse(note.created_at),
    text: note.body,
    url: `${url}#note_${id}`,
    path: position?.new_path ?? position?.old_path,
    line: position?.new_line ?? position?.old_line ?? undefined,
    isResolved: note.resolved || undefined,
  };
}
