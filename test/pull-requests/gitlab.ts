// GitLab on loopback. GitLab publishes no schema as a package, so this one has only the fields that Afterturn asks for.
import { buildSchema, graphql } from 'graphql';
import {
  connection,
  NOT_FOUND,
  PATH,
  PEOPLE,
  type Post,
  type Project,
  type Pull,
  type Reply,
  type Request,
} from './project.ts';

const schema = buildSchema(`
  type Query { project(fullPath: ID!): Project }
  type Project {
    fullPath: ID!
    pipeline(iid: ID): Pipeline
    mergeRequests(iids: [String!], sourceBranches: [String!], sort: Sort, first: Int, after: String): MergeRequests
  }
  enum Sort { CREATED_DESC }
  type PageInfo { hasNextPage: Boolean!, endCursor: String }
  type MergeRequests { pageInfo: PageInfo!, nodes: [MergeRequest] }
  type MergeRequest {
    iid: String!, webUrl: String, title: String!, state: String!, draft: Boolean!, updatedAt: String!, userNotesCount: Int
    conflicts: Boolean!, detailedMergeStatus: String, sourceBranch: String!, targetBranch: String!, diffHeadSha: String
    sourceProject: Project, approvedBy(first: Int): Users, headPipeline: Pipeline
  }
  type Users { nodes: [User] }
  type User { username: String! }
  type Pipeline {
    id: ID!, iid: String!, sha: String, status: String!, project: Project
    jobs(retried: Boolean, first: Int, after: String): Jobs
  }
  type Jobs { pageInfo: PageInfo!, nodes: [Job] }
  type Job { id: ID, name: String, status: String, allowFailure: Boolean! }
`);
const ORIGIN = 'https://gitlab.test';
const NAMES = Object.keys(PEOPLE);
/** The bot behind a project's access token is a developer. */
const LEVELS = { write: 30, read: 20, bot: 30 };
const STATUSES = { failed: 'FAILED', cancelled: 'CANCELED', pending: 'RUNNING', passed: 'SUCCESS' };

const userOf = (username: string) => ({ id: NAMES.indexOf(username) + 1, username, bot: PEOPLE[username] === 'bot' });

function discussionsOf(posts: Post[], { searchParams }: URL): Reply {
  const noteOf = ({ id, author, body, at, thread, isResolved }: Post) => ({
    id,
    body,
    author: { id: userOf(author).id, username: author },
    created_at: at,
    system: false,
    resolved: isResolved,
    position: thread && { new_path: 'sum.txt', new_line: 1 },
  });
  const system = {
    id: 1,
    body: 'added 1 commit',
    author: userOf('writer'),
    created_at: '2026-01-01T00:00:00Z',
    system: true,
  };
  const written = posts.filter(({ review }) => review !== 'PENDING');
  const all = [system, ...written.map(noteOf)].map((note) => ({ notes: [note] }));
  const [page, size] = ['page', 'per_page'].map((name) => Number(searchParams.get(name)));
  const headers = { 'x-next-page': page * size < all.length ? String(page + 1) : '' };
  return { headers, body: all.slice((page - 1) * size, page * size) };
}

export function gitLab(project: Project) {
  const urlOf = ({ number }: Pull) => `${ORIGIN}/${PATH}/-/merge_requests/${number}`;
  function pipelineOf(sha: string) {
    const runs = project.runsOf(sha);
    const jobs = runs.map(({ id, name, status }) => ({
      id: `gid://gitlab/Ci::Build/${id}`,
      name,
      status: STATUSES[status],
      allowFailure: false,
    }));
    const status = Object.values(STATUSES).find((worst) => jobs.some((job) => job.status === worst));
    const ids = { id: 'gid://gitlab/Ci::Pipeline/1', iid: sha };
    return status && { ...ids, sha, status, project: { fullPath: PATH }, jobs: (args) => connection(jobs, args) };
  }
  const requestOf = (pull: Pull) => ({
    iid: String(pull.number),
    webUrl: urlOf(pull),
    title: pull.title,
    state: pull.state === 'open' ? 'opened' : pull.state,
    draft: !!pull.isDraft,
    updatedAt: pull.posts.at(-1)?.at ?? '2026-01-01T00:00:00Z',
    userNotesCount: pull.posts.length,
    conflicts: !!pull.hasConflicts,
    detailedMergeStatus:
      pull.posts.findLast(({ review }) => review)?.review === 'CHANGES_REQUESTED' ? 'REQUESTED_CHANGES' : 'MERGEABLE',
    sourceBranch: pull.branch,
    targetBranch: 'main',
    diffHeadSha: project.headOf(pull),
    sourceProject: { fullPath: pull.source },
    approvedBy: { nodes: pull.posts.filter(({ review }) => review === 'APPROVED').map(({ author }) => userOf(author)) },
    headPipeline: () => pipelineOf(project.headOf(pull)),
  });
  const own = {
    pipeline: ({ iid }) => pipelineOf(iid),
    mergeRequests({ iids, sourceBranches, ...page }) {
      const isWanted = ({ number, branch }: Pull) => iids?.includes(String(number)) || sourceBranches?.includes(branch);
      return connection(project.pulls.filter(isWanted).map(requestOf).reverse(), page);
    },
  };
  const rootValue = { project: ({ fullPath }) => (fullPath === PATH ? own : null) };

  return project.serve(async ({ method, url, input }: Request) => {
    if (url.pathname.startsWith('/api/graphql'))
      return { body: await graphql({ schema, source: input.query, variableValues: input.variables, rootValue }) };
    const route = `${method} ${url.pathname.replace('/api/v4', '').replace(`/projects/${encodeURIComponent(PATH)}`, '/project')}`;
    const id = Number(route.match(/\d+/)?.[0]);
    const issue = project.issues.get(id);
    switch (route.replace(/\d+/, 'N')) {
      case 'GET /user':
        return { body: userOf('me') };
      case 'GET /users/N':
        return { body: userOf(NAMES[id - 1]) };
      case 'GET /project':
        return { body: { id: 1, default_branch: 'main' } };
      case 'GET /project/members/all/N':
        return LEVELS[PEOPLE[NAMES[id - 1]]] ? { body: { access_level: LEVELS[PEOPLE[NAMES[id - 1]]] } } : NOT_FOUND;
      case 'GET /project/jobs/N/trace':
        return { body: `section_start:1:step\r\x1b[0K${project.run(id).log}\n` };
      case 'GET /project/merge_requests/N/discussions':
        return discussionsOf(project.pull(id).posts, url);
      case 'POST /project/merge_requests': {
        const { source_branch, title, description } = input;
        const more = { title, body: description, isDraft: String(title).startsWith('Draft: ') };
        return { status: 201, body: { web_url: urlOf(project.open(source_branch, more)) } };
      }
      case 'PUT /project/merge_requests/N/merge':
        if (project.pull(id).isBlocked) return { status: 405, body: { message: '405 Method Not Allowed' } };
        return project.merge(project.pull(id), input.sha, input.squash ? 'squash' : 'merge');
      case 'GET /project/issues/N': {
        const more = { web_url: `${ORIGIN}/${PATH}/-/issues/${id}`, author: userOf('stranger') };
        return issue ? { body: { title: issue.title, description: issue.body, ...more } } : NOT_FOUND;
      }
      case 'GET /project/issues/N/discussions':
        return discussionsOf(issue.posts, url);
      default:
        return NOT_FOUND;
    }
  });
}
