// The GraphQL queries for GitHub. Names from users go in variables, never in a query's text.

const PAGE = 'pageInfo { hasNextPage endCursor }';
const COST = 'rateLimit { cost }';
const PULL_VARIABLES = '$owner: String!, $name: String!, $number: Int!';

const contexts = (after = '') => `contexts(first: 100 ${after}) { ${PAGE} nodes {
  __typename
  ... on CheckRun {
    id databaseId name status conclusion detailsUrl
    checkSuite { app { slug } workflowRun { event workflow { name } } }
  }
  ... on StatusContext { id context state targetUrl }
} }`;

const POST = 'id url body createdAt viewerDidAuthor authorAssociation author { __typename login }';
const replies = (after = '') => `comments(first: 100 ${after}) { ${PAGE} nodes { ${POST} isMinimized state } }`;

/** Repeats a part `count` times. The copies are named `r0`, `r1` and so on, and `#` in the text stands for the index. */
function batch(count: number, variables: string, part: string): string {
  const copies = (text: string) =>
    Array.from({ length: count }, (_, at) => text.replaceAll('#', String(at))).join('\n');
  return `query(${copies(`$owner#: String!, $name#: String!, ${variables}`)}) {
    ${COST}
    ${copies(`r#: repository(owner: $owner#, name: $name#) { ${part} }`)}
  }`;
}

const pulls = (branch: string, after = '') =>
  `pullRequests(headRefName: ${branch}, first: 100, orderBy: { field: CREATED_AT, direction: DESC } ${after}) {
    ${PAGE} nodes { number state isDraft headRefOid headRepository { nameWithOwner } }
  }`;

export const findQuery = (count: number) => batch(count, '$branch#: String!', pulls('$branch#'));

export const MORE_PULLS = `query($owner: String!, $name: String!, $branch: String!, $after: String) {
  repository(owner: $owner, name: $name) { ${pulls('$branch', 'after: $after')} }
}`;

export const statusQuery = (count: number) =>
  batch(
    count,
    '$number#: Int!',
    `pullRequest(number: $number#) {
      url number title state isDraft updatedAt mergeable reviewDecision totalCommentsCount
      headRefName baseRefName headRefOid headRepository { nameWithOwner }
      latestOpinionatedReviews(first: 100, writersOnly: true) { nodes { state } }
      commits(last: 1) { nodes { commit { id oid statusCheckRollup { ${contexts()} } } } }
    }`,
  );

export const MORE_CHECKS = `query($id: ID!, $after: String) {
  node(id: $id) { ... on Commit { statusCheckRollup { ${contexts('after: $after')} } } }
}`;

/** Reads the next page of each list that is still wanted. */
export const COMMENTS = `query(
  ${PULL_VARIABLES}, $comments: Boolean!, $reviews: Boolean!, $reviewThreads: Boolean!, $after: String
) {
  ${COST}
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    comments(first: 100, after: $after) @include(if: $comments) { ${PAGE} nodes { ${POST} isMinimized } }
    reviews(first: 100, after: $after) @include(if: $reviews) { ${PAGE} nodes { ${POST} submittedAt state } }
    reviewThreads(first: 100, after: $after) @include(if: $reviewThreads) {
      ${PAGE} nodes { id path line originalLine isResolved isOutdated ${replies()} }
    }
  } }
}`;

export const MORE_REPLIES = `query($id: ID!, $after: String) {
  node(id: $id) { ... on PullRequestReviewThread { ${replies('after: $after')} } }
}`;

export const CHECK = `query($id: ID!) {
  node(id: $id) {
    ... on CheckRun { databaseId title summary text checkSuite { app { slug } } }
    ... on StatusContext { description }
  }
}`;

/** `mergeStateStatus` is slow to compute, so it is not polled. */
export const MERGE_STATE = `query(${PULL_VARIABLES}) {
  repository(owner: $owner, name: $name) { viewerDefaultMergeMethod pullRequest(number: $number) { mergeStateStatus } }
}`;

export const ISSUE = `query(${PULL_VARIABLES}, $after: String) {
  repository(owner: $owner, name: $name) { issue(number: $number) {
    title url body author { login }
    comments(first: 100, after: $after) { ${PAGE} nodes { body isMinimized author { login } } }
  } }
}`;
