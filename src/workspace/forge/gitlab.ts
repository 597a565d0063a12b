// GitLab, through `glab`. Its GraphQL API has the batches, and its REST API the rest.
import type { MergeMethod } from '../../protocol/merge.ts';
import type { Check } from '../../protocol/pull-requests.ts';
import { type Api, allNodes, ForgeError, hasStatus, nodesOf, type Page } from './api.ts';
import {
  type Comment,
  type Forge,
  inBatches,
  isSamePath,
  type Numbered,
  type Proposal,
  type Status,
  webAddress,
} from './forge.ts';
import {
  checksOf,
  commentOf,
  FIND,
  type MergeRequest,
  MORE_JOBS,
  type Note,
  type Pipeline,
  pullRequestOf,
  STATUSES,
  stateOf,
} from './gitlab-nodes.ts';

const BATCH_SIZE = 25;
/** The lowest role that may push. */
const DEVELOPER = 30;
const MAX_REMEMBERED_COMMITS = 1000;

export const NO_REBASE = 'On GitLab, the project decides about rebasing. Choose merge or squash.';

export const projectEndpoint = (path: string) => `projects/${encodeURIComponent(path)}`;
const pullEndpoint = ({ path, number }: Numbered) => `${projectEndpoint(path)}/merge_requests/${number}`;

/** GitLab limits a query's complexity, so each batch is about one project. */
function batchesOf<Subject extends { path: string }>(subjects: Subject[]): [string, Subject[]][] {
  return [...new Set(subjects.map(({ path }) => path))].flatMap((path) => {
    const own = subjects.filter((subject) => subject.path === path);
    return inBatches(own, BATCH_SIZE).map((batch): [string, Subject[]] => [path, batch]);
  });
}

export class GitLab implements Forge {
  readonly #api: Api;
  readonly #parents = new Map<string, string[]>();
  #ownId?: number;

  constructor(api: Api) {
    this.#api = api;
  }

  async find(proposals: Proposal[]) {
    const listed = new Map<Proposal, MergeRequest[]>();
    for (const [path, batch] of batchesOf(proposals)) {
      const branches = batch.map(({ branch }) => branch);
      const read = (after?: string) => this.#mergeRequests(FIND, { path, branches, after });
      const nodes = await allNodes(await read(), read);
      for (const proposal of batch) listed.set(proposal, nodes);
    }
    return proposals.map((proposal) =>
      (listed.get(proposal) ?? [])
        .filter((node) => node.sourceBranch === proposal.branch)
        .filter((node) => isSamePath(proposal.source, node.sourceProject?.fullPath))
        .map((node) => ({ number: Number(node.iid), state: stateOf(node), headCommit: node.diffHeadSha ?? undefined })),
    );
  }

  async statuses(pulls: Numbered[]) {
    const statuses = new Map<string, Status>();
    for (const [path, batch] of batchesOf(pulls)) {
      const iids = batch.map(({ number }) => String(number));
      for (const node of nodesOf(await this.#mergeRequests(STATUSES, { path, iids })))
        statuses.set(`${path}!${node.iid}`, {
          pullRequest: pullRequestOf(node, await this.#checksOf(node, path)),
          source: node.sourceProject?.fullPath,
          commentsVersion: `${node.updatedAt} ${node.userNotesCount}`,
        });
    }
    return pulls.map(({ path, number }) => statuses.get(`${path}!${number}`));
  }

  async comments(pull: Numbered) {
    const ownId = this.#ownId ?? (await this.#api.json<{ id: number }>('user')).id;
    this.#ownId = ownId;
    const url = `https://${this.#api.host}/${pull.path}/-/merge_requests/${pull.number}`;
    return (await this.#notes(pullEndpoint(pull))).map((note) => commentOf(note, url, ownId));
  }

  async canWrite(path: string, { authorId }: Comment) {
    try {
      // `all` includes those who are members through a group.
      const member = await this.#api.json<{ access_level: number }>(`${projectEndpoint(path)}/members/all/${authorId}`);
      // The bot behind a project's or a group's access token is a member too.
      return member.access_level >= DEVELOPER && !(await this.#api.json<{ bot?: boolean }>(`users/${authorId}`)).bot;
    } catch (error) {
      if (hasStatus(error, 403, 404)) return false;
      throw error;
    }
  }

  async log(_path: string, { id = '' }: Check) {
    const [path = '', kind, number] = id.split(':');
    const endpoint = `${projectEndpoint(path)}/${kind}/${number}`;
    if (kind === 'jobs')
      return (await this.#api.text(`${endpoint}/trace`)).replace(/section_(start|end):\d+:\S+\r/g, '');
    return (await this.#api.json<{ yaml_errors?: string | null }>(endpoint)).yaml_errors ?? '';
  }

  async merge(pull: Numbered, sha: string, method?: MergeMethod) {
    if (method === 'rebase') throw new ForgeError(NO_REBASE);
    await this.#api.json(`${pullEndpoint(pull)}/merge`, 'PUT', { sha, squash: method && method === 'squash' });
  }

  async issue({ path, number }: Numbered) {
    type Issue = { title: string; web_url: string; description: string | null; author: Note['author'] };
    const endpoint = `${projectEndpoint(path)}/issues/${number}`;
    const { title, web_url: url, description, author } = await this.#api.json<Issue>(endpoint);
    const posts = [{ author, body: description ?? '' }, ...(await this.#notes(endpoint))];
    return { title, url, posts: posts.map((post) => ({ author: post.author.username, text: post.body })) };
  }

  async #notes(endpoint: string): Promise<Note[]> {
    const discussions = await this.#api.list<{ notes: Note[] }>(`${endpoint}/discussions`);
    return discussions.flatMap(({ notes }) => notes).filter(({ system }) => !system);
  }

  async #checksOf({ headPipeline: pipeline, diffHeadSha, webUrl }: MergeRequest, ownPath: string): Promise<Check[]> {
    if (!pipeline || !(await this.#isFor(pipeline, diffHeadSha ?? ''))) return [];
    const next = async (after: string) => {
      const variables = { path: pipeline.project.fullPath, iid: pipeline.iid, after };
      return (await this.#api.graphql<{ project: { pipeline: Pipeline } }>(MORE_JOBS, variables)).project.pipeline.jobs;
    };
    const origin = webAddress(webUrl)?.slice(0, webUrl.toLowerCase().lastIndexOf(`/${ownPath.toLowerCase()}/`));
    return checksOf(pipeline, await allNodes(pipeline.jobs, next), origin ?? `https://${this.#api.host}`);
  }

  /** Just after a push, the head pipeline is still the previous commit's. One for a merged result runs on a child commit. */
  async #isFor({ sha, project }: Pipeline, commit: string): Promise<boolean> {
    if (sha === commit) return true;
    const endpoint = `${projectEndpoint(project.fullPath)}/repository/commits/${sha}`;
    const parents = this.#parents.get(sha) ?? (await this.#api.json<{ parent_ids: string[] }>(endpoint)).parent_ids;
    if (this.#parents.size >= MAX_REMEMBERED_COMMITS) this.#parents.clear();
    this.#parents.set(sha, parents);
    return parents[1] === commit;
  }

  async #mergeRequests(query: string, variables: object): Promise<Page<MergeRequest>> {
    type Data = { project: { mergeRequests: Page<MergeRequest> | null } | null };
    const { project } = await this.#api.graphql<Data>(query, variables);
    return project?.mergeRequests ?? { nodes: [], pageInfo: { hasNextPage: false } };
  }
}
