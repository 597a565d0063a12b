// GitHub on loopback. It runs each query against GitHub's published schema, so a wrong query fails as it would there.
import { schema as published } from '@octokit/graphql-schema';
import { buildClientSchema, graphql, parse, visit } from 'graphql';
import {
  connection,
  NOT_FOUND,
  PATH,
  PEOPLE,
  type Post,
  type Project,
  type Pull,
  type Request,
  type Run,
} from './project.ts';

const schema = buildClientSchema(published.json as never);
const ORIGIN = 'https://github.test';
const ASSOCIATIONS = { write: 'MEMBER', read: 'MEMBER', none: 'CONTRIBUTOR', bot: 'NONE' };
const CONCLUSIONS = { passed: 'SUCCESS', failed: 'FAILURE', cancelled: 'CANCELLED', pending: null };

const pageOf = (all: unknown[]) => (args) => connection(all, args);
const missing = (what: string) => Object.assign(new Error(`Could not resolve to ${what}.`), { type: 'NOT_FOUND' });

/** GitHub's formula: the requests that all the lists would need if each were full, divided by 100. */
export function costOf(query: string): number {
  const sizes = [1];
  let requests = 0;
  const sizeOf = (field) => field.arguments.find(({ name }) => ['first', 'last'].includes(name.value))?.value.value;
  visit(parse(query), {
    Field: {
      enter(field) {
        if (sizeOf(field)) requests += sizes.at(-1);
        sizes.push(sizes.at(-1) * Number(sizeOf(field) ?? 1));
      },
      leave: () => void sizes.pop(),
    },
  });
  return Math.max(1, Math.round(requests / 100));
}

export function gitHub(project: Project) {
  const postOf = ({ id, author, body, at, review }: Post) => ({
    id: `post-${id}`,
    url: `${ORIGIN}/${PATH}#${id}`,
    body,
    createdAt: at,
    state: review ?? 'SUBMITTED',
    isMinimized: false,
    viewerDidAuthor: author === 'me',
    authorAssociation: ASSOCIATIONS[PEOPLE[author]],
    author: { __typename: PEOPLE[author] === 'bot' ? 'Bot' : 'User', login: author },
  });
  const runOf = ({ id, name, status }: Run) => ({
    __typename: 'CheckRun',
    id: `run-${id}`,
    databaseId: id,
    name,
    status: status === 'pending' ? 'IN_PROGRESS' : 'COMPLETED',
    conclusion: CONCLUSIONS[status],
    detailsUrl: name === 'lint' ? 'javascript:void 0' : `${ORIGIN}/${PATH}/runs/${id}`,
    checkSuite: { app: { slug: 'github-actions' }, workflowRun: { event: 'push', workflow: { name: 'CI' } } },
  });
  const commitOf = (oid: string) => ({
    __typename: 'Commit',
    id: `commit-${oid}`,
    oid,
    statusCheckRollup: () => ({ contexts: pageOf(project.runsOf(oid).map(runOf)) }),
  });
  function threadOf(name: string, posts: Post[]) {
    const own = posts.filter(({ thread }) => thread === name);
    const place = { path: 'sum.txt', line: 1, isOutdated: false, isResolved: !!own[0].isResolved };
    return { __typename: 'PullRequestReviewThread', id: `thread-${name}`, ...place, comments: pageOf(own.map(postOf)) };
  }
  function pullOf(pull: Pull) {
    const { number, title, posts, branch } = pull;
    const reviews = posts.filter(({ review }) => review).map(postOf);
    const threads = [...new Set(posts.flatMap(({ thread }) => thread ?? []))];
    return {
      id: `pull-${number}`,
      url: `${ORIGIN}/${PATH}/pull/${number}`,
      number,
      title,
      state: pull.state.toUpperCase(),
      isDraft: !!pull.isDraft,
      isCrossRepository: pull.source !== PATH,
      updatedAt: posts.at(-1)?.at ?? '2026-01-01T00:00:00Z',
      totalCommentsCount: posts.length,
      mergeable: pull.hasConflicts ? 'CONFLICTING' : 'MERGEABLE',
      mergeStateStatus: pull.isBlocked ? 'BLOCKED' : 'CLEAN',
      headRefName: branch,
      baseRefName: 'main',
      headRefOid: project.headOf(pull),
      headRepository: { nameWithOwner: pull.source },
      commits: pageOf([{ commit: commitOf(project.headOf(pull)) }]),
      latestOpinionatedReviews: pageOf(reviews.filter(({ state }) => state !== 'PENDING').slice(-1)),
      reviews: pageOf(reviews),
      comments: pageOf(posts.filter(({ review, thread }) => !review && !thread).map(postOf)),
      reviewThreads: (args) =>
        connection(
          threads.map((name) => threadOf(name, posts)),
          args,
        ),
    };
  }
  const repository = {
    id: 'project',
    name: 'project',
    owner: { __typename: 'Organization', id: 'team', login: 'team' },
    url: `${ORIGIN}/${PATH}`,
    sshUrl: `git@github.test:${PATH}.git`,
    viewerPermission: 'WRITE',
    viewerDefaultMergeMethod: 'SQUASH',
    defaultBranchRef: { name: 'main' },
    ...Object.fromEntries(
      ['hasIssuesEnabled', 'hasWikiEnabled', 'mergeCommitAllowed', 'rebaseMergeAllowed', 'squashMergeAllowed'].map(
        (name) => [name, true],
      ),
    ),
    pullRequest: ({ number }) => (project.pull(number) ? pullOf(project.pull(number)) : missing('a PullRequest')),
    pullRequests: (args) =>
      connection(
        project.pulls
          .filter(({ branch }) => branch === args.headRefName)
          .map(pullOf)
          .reverse(),
        args,
      ),
    issue({ number }) {
      const issue = project.issues.get(number);
      const more = { url: `${ORIGIN}/${PATH}/issues/${number}`, author: { __typename: 'User', login: 'stranger' } };
      return issue ? { ...issue, ...more, comments: pageOf(issue.posts.map(postOf)) } : missing('an Issue');
    },
  };
  const root = {
    viewer: { login: 'me' },
    repository: ({ owner, name }) => (`${owner}/${name}` === PATH ? repository : missing('a Repository')),
    node({ id }) {
      const [, kind, name] = /(\w+)-(.*)/.exec(id);
      if (kind === 'run') return runOf(project.run(name));
      return kind === 'commit'
        ? commitOf(name)
        : threadOf(
            name,
            project.pulls.flatMap(({ posts }) => posts),
          );
    },
    createPullRequest: ({ input: { headRefName, title, body, draft } }) => ({
      pullRequest: pullOf(project.open(headRefName, { title, body, isDraft: draft })),
    }),
  };

  return project.serve(async ({ method, url, input }: Request) => {
    if (url.pathname === '/api/graphql') {
      const cost = costOf(input.query);
      project.points += cost - 1;
      const rootValue = { ...root, rateLimit: { cost } };
      const { data, errors } = await graphql({
        schema,
        source: input.query,
        variableValues: input.variables,
        rootValue,
      });
      const typeOf = (error) => error.originalError?.type;
      return { body: { data, errors: errors?.map((error) => ({ ...error.toJSON(), type: typeOf(error) })) } };
    }
    if (url.pathname === '/api/v3/') return { body: {} };
    if (url.pathname.startsWith('/logs/'))
      return { body: `2026-01-01T00:00:00.0000000Z ${project.run(url.pathname.slice(6)).log}\n` };
    const [, what, name] =
      url.pathname.match(`^/api/v3/repos/${PATH}/(collaborators|actions/jobs|pulls)/([^/]+)/`) ?? [];
    if (what === 'actions/jobs') return { status: 302, headers: { location: `${ORIGIN}/logs/${name}` }, body: '' };
    // Everyone may read a public project.
    if (what === 'collaborators') return { body: { permission: PEOPLE[name] === 'write' ? 'write' : 'read' } };
    return what && method === 'PUT' ? project.merge(project.pull(name), input.sha, input.merge_method) : NOT_FOUND;
  });
}
