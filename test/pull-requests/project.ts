// The project behind both loopback forges: a bare repository, with its pull requests, people and CI.
import { EventEmitter, once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { text } from 'node:stream/consumers';
import { git } from '../workspace/repos.ts';

export const PATH = 'team/project';
export const TOKEN = 'dummy';

/** `reader` is a member of the organization, but may only read. */
export const PEOPLE = { me: 'write', writer: 'write', reader: 'read', stranger: 'none', 'lint-bot': 'bot' } as const;

export interface Post {
  id: number;
  author: keyof typeof PEOPLE;
  body: string;
  at: string;
  /** A line comment. Those with the same `thread` are a comment and its replies. */
  thread?: string;
  isResolved?: boolean;
  review?: 'APPROVED' | 'CHANGES_REQUESTED' | 'PENDING';
}

export interface Pull {
  number: number;
  title: string;
  body?: string;
  branch: string;
  source: string;
  state: 'open' | 'merged' | 'closed';
  isDraft?: boolean;
  hasConflicts?: boolean;
  isBlocked?: boolean;
  merged?: { sha: string; method: string };
  posts: Post[];
}

export interface Run {
  id: number;
  name: string;
  status: 'passed' | 'failed' | 'pending' | 'cancelled';
  log?: string;
}

export interface Reply {
  status?: number;
  headers?: Record<string, string>;
  body: unknown;
}

export interface Request {
  method: string;
  url: URL;
  input: Record<string, never>;
}

export class Project {
  readonly bare: string;
  readonly pulls: Pull[] = [];
  readonly issues = new Map<number, { title: string; body: string; posts: Post[] }>();
  /** Each request's method and path. */
  readonly requests: string[] = [];
  /** What they would have cost of the allowance. */
  points = 0;
  /** Answers every request while it is set. */
  fault?: Reply;
  /** The checks of a commit. By default, `unit` passes once `sum.txt` says 4. */
  ci = (commit: string): Omit<Run, 'id'>[] => {
    const sum = git(this.bare, 'show', `${commit}:sum.txt`);
    const log = `\x1b[31mFAIL\x1b[0m expected 4, got ${sum}`;
    return [
      { name: 'unit', status: sum === '4' ? 'passed' : 'failed', log },
      { name: 'lint', status: 'passed' },
    ];
  };
  readonly #runs = new Map<string, Run[]>();
  readonly #events = new EventEmitter().setMaxListeners(0);
  #heads = new Map<string, string>();
  #lastId = 100;

  constructor(bare: string) {
    this.bare = bare;
  }

  open(branch: string, more: Partial<Pull> = {}): Pull {
    const number = this.pulls.length + 7;
    const pull: Pull = { number, title: 'Add up', branch, source: PATH, state: 'open', posts: [], ...more };
    this.pulls.push(pull);
    return pull;
  }

  post({ posts }: { posts: Post[] }, author: Post['author'], body: string, more: Partial<Post> = {}): Post {
    const id = ++this.#lastId;
    posts.push({ id, author, body, at: new Date(Date.UTC(2026, 0) + id * 1000).toISOString(), ...more });
    return posts.at(-1);
  }

  headOf = ({ branch }: Pull) => this.#heads.get(branch);
  pull = (number: unknown) => this.pulls.find((pull) => pull.number === Number(number));
  run = (id: unknown) => [...this.#runs.values()].flat().find((run) => run.id === Number(id));

  runsOf(commit: string): Run[] {
    if (!this.#runs.has(commit)) {
      const runs = this.ci(commit).map((run) => ({ ...run, id: ++this.#lastId }));
      this.#runs.set(commit, runs);
    }
    return this.#runs.get(commit);
  }

  merge(pull: Pull, sha: string, method: string): Reply {
    if (sha !== this.headOf(pull)) return { status: 409, body: { message: 'Head branch was modified.' } };
    Object.assign(pull, { state: 'merged', merged: { sha, method } });
    return { body: { merged: true } };
  }

  /** Resolves after this many more requests. */
  async asked(times: number): Promise<void> {
    for (const wanted = this.requests.length + times; this.requests.length < wanted; )
      await once(this.#events, 'request');
  }

  serve(answer: (request: Request) => Reply | Promise<Reply>): Server {
    return createServer(async (incoming, response) => {
      const { method, headers } = incoming;
      const url = new URL(incoming.url, `https://${headers.host}`);
      const input = JSON.parse((await text(incoming)) || '{}');
      const refs = git(this.bare, 'for-each-ref', '--format=%(refname:short) %(objectname)', 'refs/heads');
      this.#heads = new Map(refs.split('\n').map((line) => line.split(' ') as [string, string]));
      const isSignedIn = [headers.authorization, headers['private-token']].some((value) => value?.includes(TOKEN));
      const refusal = isSignedIn ? undefined : { status: 401, body: { message: 'Bad credentials' } };
      const reply: Reply = this.fault ?? refusal ?? (await answer({ method, url, input }));
      const isText = typeof reply.body === 'string';
      response.writeHead(reply.status ?? 200, {
        'content-type': isText ? 'text/plain' : 'application/json',
        ...reply.headers,
      });
      response.end(isText ? reply.body : JSON.stringify(reply.body));
      this.points++;
      this.requests.push(`${method} ${url.pathname}`);
      this.#events.emit('request');
    });
  }
}

export const NOT_FOUND: Reply = { status: 404, body: { message: 'Not Found' } };

/** One page of a GraphQL connection. */
export function connection<Node>(
  all: Node[],
  { first, last, after }: { first?: number; last?: number; after?: string },
) {
  if (!((first ?? last) <= 100)) throw new Error('You must provide a `first` or `last` value of at most 100.');
  const start = last ? Math.max(0, all.length - last) : Number(after ?? 0);
  const end = start + (first ?? last);
  return { nodes: all.slice(start, end), pageInfo: { hasNextPage: end < all.length, endCursor: String(end) } };
}
