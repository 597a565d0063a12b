// Translates GitHub's answers, without I/O.
import type { Check, PullRequest } from '../../protocol/pull-requests.ts';
import { nodesOf, type Page } from './api.ts';
import { type Comment, webAddress } from './forge.ts';

type Optional<Key extends string> = Partial<Record<Key, string | null>>;

/** A check run has `name`, `status` and `conclusion`. A commit status has `context` and `state`. */
export interface CheckNode extends Optional<'name' | 'context' | 'conclusion' | 'state' | 'detailsUrl' | 'targetUrl'> {
  id: string;
  databaseId?: number;
  checkSuite?: { app?: { slug: string } | null; workflowRun?: { event: string; workflow: { name: string } } | null };
}

export interface CommitNode {
  id: string;
  oid: string;
  statusCheckRollup: { contexts: Page<CheckNode> } | null;
}

export interface PullNode extends Record<'url' | 'title' | 'headRefName' | 'baseRefName' | 'headRefOid', string> {
  number: number;
  state: 'OPEN' | 'CLOSED' | 'MERGED';
  isDraft: boolean;
  updatedAt: string;
  totalCommentsCount: number | null;
  mergeable: 'MERGEABLE' | 'CONFLICTING' | 'UNKNOWN';
  reviewDecision: string | null;
  headRepository: { nameWithOwner: string } | null;
  latestOpinionatedReviews: Page<{ state: string }> | null;
  commits: Page<{ commit: CommitNode }>;
}

export interface PostNode extends Record<'id' | 'url' | 'body' | 'createdAt' | 'authorAssociation', string> {
  author: { __typename: string; login: string } | null;
  viewerDidAuthor: boolean;
  submittedAt?: string | null;
  isMinimized?: boolean;
  state?: string;
}

export interface ThreadNode {
  id: string;
  path: string;
  line: number | null;
  originalLine: number | null;
  isResolved: boolean;
  isOutdated: boolean;
  comments: Page<PostNode>;
}

const OUTCOMES: Record<string, Pick<Check, 'status' | 'cancelled'>> = {
  SUCCESS: { status: 'passed' },
  NEUTRAL: { status: 'skipped' },
  SKIPPED: { status: 'skipped' },
  FAILURE: { status: 'failed' },
  ERROR: { status: 'failed' },
  TIMED_OUT: { status: 'failed' },
  STARTUP_FAILURE: { status: 'failed' },
  CANCELLED: { status: 'failed', cancelled: true },
  ACTION_REQUIRED: { status: 'failed', cancelled: true },
  STALE: { status: 'failed', cancelled: true },
};

const VERDICTS: Record<string, Comment['verdict']> = { APPROVED: 'approved', CHANGES_REQUESTED: 'changes_requested' };

export const stateOf = ({ state, isDraft }: PullNode): PullRequest['state'] =>
  state === 'OPEN' ? (isDraft ? 'draft' : 'open') : state === 'MERGED' ? 'merged' : 'closed';

/** A commit keeps the runs that a later run of the same job has replaced. */
export function checksOf(nodes: CheckNode[]): Check[] {
  const keyOf = ({ name, context, checkSuite }: CheckNode) => JSON.stringify([name, context, checkSuite]);
  const oldestFirst = nodes.toSorted((one, other) => (one.databaseId ?? 0) - (other.databaseId ?? 0));
  return Array.from(new Map(oldestFirst.map((node) => [keyOf(node), node])).values(), (node) => ({
    id: node.id,
    name: node.name || node.context || 'Check',
    ...(OUTCOMES[node.conclusion || node.state || ''] ?? { status: 'pending' }),
    url: webAddress(node.detailsUrl || node.targetUrl),
  }));
}

export function pullRequestOf(node: PullNode, checks: Check[]): PullRequest {
  // There is a decision only where the project requires reviews.
  const opinions = nodesOf(node.latestOpinionatedReviews).map(({ state }) => state);
  const decision = node.reviewDecision || ['CHANGES_REQUESTED', 'APPROVED'].find((state) => opinions.includes(state));
  return {
    url: webAddress(node.url) ?? '',
    number: node.number,
    title: node.title,
    state: stateOf(node),
    checks,
    branch: node.headRefName,
    base: node.baseRefName,
    headCommit: node.headRefOid,
    hasConflicts: node.mergeable === 'UNKNOWN' ? undefined : node.mergeable === 'CONFLICTING',
    review: decision === 'REVIEW_REQUIRED' ? 'required' : VERDICTS[decision ?? ''],
  };
}

/** Leaves out drafts, which only their author sees, and the empty review that GitHub wraps around each line comment. */
export function commentsOf(posts: PostNode[], thread?: ThreadNode): Comment[] {
  const shown = posts.filter(({ state = '', body }) => state !== 'PENDING' && (body.trim() || VERDICTS[state]));
  return shown.map(({ author, state = '', ...post }) => ({
    id: post.id,
    author: author?.login ?? 'ghost',
    authorId: author ? `@${author.login}` : '',
    isMember: ['OWNER', 'MEMBER', 'COLLABORATOR'].includes(post.authorAssociation) || undefined,
    isOwner: post.authorAssociation === 'OWNER' || undefined,
    isBot: author?.__typename === 'Bot' || undefined,
    isOwn: post.viewerDidAuthor || undefined,
    at: Date.parse(post.submittedAt ?? post.createdAt),
    text: post.body,
    url: webAddress(post.url),
    verdict: VERDICTS[state],
    path: thread?.path,
    line: thread?.line ?? thread?.originalLine ?? undefined,
    isOutdated: thread?.isOutdated || undefined,
    isResolved: thread?.isResolved || post.isMinimized || state === 'DISMISSED' || undefined,
  }));
}
