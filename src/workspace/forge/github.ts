// GitHub and GitHub Enterprise, through `gh`.
import { messageOf } from '../../protocol/errors.ts';
import type { MergeMethod } from '../../protocol/merge.ts';
import type { Check } from '../../protocol/pull-requests.ts';
import { type Api, allNodes, ForgeError, hasStatus, nodesOf, type Page } from './api.ts';
import { type Comment, type Forge, inBatches, isSamePath, type Numbered, type Proposal, type Status } from './forge.ts';
import {
  type CheckNode,
  type CommitNode,
  checksOf,
  commentsOf,
  type PostNode,
  type PullNode,
  pullRequestOf,
  stateOf,
  type ThreadNode,
} from './github-nodes.ts';
import * as queries from './github-queries.ts';

/** GitHub charges a point for each 100 lists in a query, and a pull request's status has three. */
const BATCH_SIZE = 25;

const REFUSALS: Record<string, string> = {
  BLOCKED: "The project's rules do not allow the merge yet. It may need a review or a check.",
  BEHIND: 'The project requires the branch to be up to date with its base. Update it first.',
  DIRTY: 'The branch conflicts with its base. Resolve that first.',
};

function variablesOf<Subject extends { path: string }>({ path, ...rest }: Subject) {
  const [owner, name] = path.split('/');
  return { owner, name, ...rest };
}

export class GitHub implements Forge {
  readonly #api: Api;

  constructor(api: Api) {
    this.#api = api;
  }

  async find(proposals: Proposal[]) {
    type Pulls = { pullRequests: Page<PullNode> };
    const subjects = proposals.map(({ path, branch }) => ({ path, branch }));
    const answers = await this.#batched<Pulls>(queries.findQuery, subjects);
    const found = [];
    for (const [at, { path, branch, source }] of proposals.entries()) {
      const next = async (after: string) =>
        (await this.#repository<Pulls>(queries.MORE_PULLS, { path, branch, after })).pullRequests;
      const nodes = answers[at] ? await allNodes(answers[at].pullRequests, next) : [];
      // Anyone's fork can have a branch of the same name.
      const own = nodes.filter(({ headRepository }) => isSamePath(source, headRepository?.nameWithOwner));
      found.push(own.map((node) => ({ number: node.number, state: stateOf(node), headCommit: node.headRefOid })));
    }
    return found;
  }

  async statuses(pulls: Numbered[]) {
    const subjects = pulls.map(({ path, number }) => ({ path, number }));
    const statuses: (Status | undefined)[] = [];
    for (const answer of await this.#batched<{ pullRequest: PullNode | null }>(queries.statusQuery, subjects))
      statuses.push(answer?.pullRequest ? await this.#statusOf(answer.pullRequest) : undefined);
    return statuses;
  }

  async comments({ path, number }: Numbered) {
    type Lists = { comments: Page<PostNode>; reviews: Page<PostNode>; reviewThreads: Page<ThreadNode> };
    const read = async (only?: keyof Lists, after?: string) => {
      const wanted = ['comments', 'reviews', 'reviewThreads'].map((name) => [name, !only || only === name]);
      const subject = { path, number, after, ...Object.fromEntries(wanted) };
      return (await this.#repository<{ pullRequest: Lists }>(queries.COMMENTS, subject)).pullRequest;
    };
    const first = await read();
    const comments: Comment[] = [];
    for (const name of ['comments', 'reviews'] as const)
      comments.push(...commentsOf(await allNodes(first[name], async (after) => (await read(name, after))[name])));
    const nextThreads = async (after: string) => (await read('reviewThreads', after)).reviewThreads;
    for (const thread of await allNodes(first.reviewThreads, nextThreads)) {
      const next = async (after: string) =>
        (await this.#node<ThreadNode>(queries.MORE_REPLIES, thread.id, after)).comments;
      comments.push(...commentsOf(await allNodes(thread.comments, next), thread));
    }
    return comments;
  }

  /** `authorAssociation` cannot tell: a `MEMBER` or a `COLLABORATOR` may have only read access. */
  async canWrite(path: string, { author, authorId, isOwner }: Comment) {
    if (!authorId) return false;
    if (isOwner) return true;
    try {
      const endpoint = `repos/${path}/collaborators/${encodeURIComponent(author)}/permission`;
      // This field gives "write" for the role "maintain", and "read" for "triage".
      return ['admin', 'write'].includes((await this.#api.json<{ permission: string }>(endpoint)).permission);
    } catch (error) {
      // 403 means that the user may not see who has access.
      if (hasStatus(error, 403, 404)) return false;
      throw error;
    }
  }

  async log(path: string, { id = '' }: Check) {
    type Said = Partial<Record<'title' | 'summary' | 'text' | 'description', string | null>>;
    const node = await this.#node<CheckNode & Said>(queries.CHECK, id);
    if (node.checkSuite?.app?.slug !== 'github-actions')
      return [node.title, node.summary, node.text, node.description].filter(Boolean).join('\n\n');
    const endpoint = `repos/${path}/actions/jobs/${node.databaseId}/logs`;
    // A recent gh prints a log with colours only with this flag, and an older one does not know it.
    const log = await this.#api.text(endpoint, ['--allow-escape-sequences']).catch((error: unknown) => {
      if (messageOf(error).includes('unknown flag')) return this.#api.text(endpoint);
      throw error;
    });
    return log.replace(/^\ufeff?\d{4}-\d\d-\d\dT[\d:.]+Z /gm, '');
  }

  async merge({ path, number }: Numbered, sha: string, method?: MergeMethod) {
    type State = { viewerDefaultMergeMethod: string; pullRequest: { mergeStateStatus: string } };
    const state = await this.#repository<State>(queries.MERGE_STATE, { path, number });
    // GitHub would let an administrator's merge through.
    const refusal = REFUSALS[state.pullRequest.mergeStateStatus];
    if (refusal) throw new ForgeError(refusal);
    const input = { sha, merge_method: method ?? state.viewerDefaultMergeMethod.toLowerCase() };
    await this.#api.json(`repos/${path}/pulls/${number}/merge`, 'PUT', input);
  }

  async issue({ path, number }: Numbered) {
    type Node = PostNode & { title: string; comments: Page<PostNode> };
    const read = async (after?: string) => {
      const { issue } = await this.#repository<{ issue: Node | null }>(queries.ISSUE, { path, number, after });
      if (!issue) throw new ForgeError(`${path} has no issue ${number}.`, 404);
      return issue;
    };
    const issue = await read();
    const comments = await allNodes(issue.comments, async (after) => (await read(after)).comments);
    const posts = [issue, ...comments.filter(({ isMinimized }) => !isMinimized)];
    return { ...issue, posts: posts.map(({ author, body }) => ({ author: author?.login ?? 'ghost', text: body })) };
  }

  async #statusOf(node: PullNode): Promise<Status> {
    const commit = nodesOf(node.commits)[0]?.commit;
    // Just after a push, the list of commits can still end with the previous one.
    const first = commit?.oid === node.headRefOid ? commit.statusCheckRollup?.contexts : undefined;
    const next = async (after: string) => {
      const { statusCheckRollup } = await this.#node<CommitNode>(queries.MORE_CHECKS, commit?.id ?? '', after);
      if (!statusCheckRollup) throw new ForgeError('The checks changed while they were read.');
      return statusCheckRollup.contexts;
    };
    return {
      pullRequest: pullRequestOf(node, checksOf(first ? await allNodes(first, next) : [])),
      source: node.headRepository?.nameWithOwner,
      commentsVersion: `${node.updatedAt} ${node.totalCommentsCount}`,
    };
  }

  async #batched<Part>(queryOf: (count: number) => string, subjects: { path: string }[]) {
    const parts: (Part | null | undefined)[] = [];
    for (const batch of inBatches(subjects, BATCH_SIZE)) {
      const variables = batch.flatMap((subject, at) =>
        Object.entries(variablesOf(subject)).map(([name, value]) => [name + at, value]),
      );
      const data = await this.#api.graphql<Record<string, Part>>(queryOf(batch.length), Object.fromEntries(variables));
      parts.push(...batch.map((_, at) => data[`r${at}`]));
    }
    return parts;
  }

  async #repository<Part>(query: string, subject: { path: string; [name: string]: unknown }): Promise<Part> {
    const { repository } = await this.#api.graphql<{ repository: Part | null }>(query, variablesOf(subject));
    if (!repository) throw new ForgeError(`${this.#api.host} has no project ${subject.path} that gh can see.`, 404);
    return repository;
  }

  async #node<Node>(query: string, id: string, after?: string): Promise<Node> {
    const { node } = await this.#api.graphql<{ node: Node | null }>(query, { id, after });
    if (!node) throw new ForgeError(`It has been deleted from ${this.#api.host}.`, 404);
    return node;
  }
}
