// Makes requests through `gh api` and `glab api`, which hold the user's sign-in. Afterturn never sees a token.
import { homedir } from 'node:os';
import path from 'node:path';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';
import { type RunOptions, runProgram } from '../program.ts';
import type { Project } from './forge.ts';

export const TOOLS = { github: 'gh', gitlab: 'glab' } as const;

const TIMEOUT_MS = 60_000;
const DEFAULT_PAUSE_MS = 60_000;
const MAX_PAUSE_MS = 3_600_000;
const MAX_REASON_CHARS = 500;
/** Below this share of the allowance, the rest is left to the user's own work. */
const RESERVED_SHARE = 0.1;
const QUIET = {
  GH_PROMPT_DISABLED: '1',
  GH_NO_UPDATE_NOTIFIER: '1',
  GH_FORCE_TTY: '',
  GLAB_CHECK_UPDATE: 'false',
  NO_COLOR: '1',
  CLICOLOR_FORCE: '0',
};

/** By default the tool runs outside every repository, so that none can configure it. */
export async function runTool(kind: Project['kind'], args: string[], options: Partial<RunOptions> = {}) {
  const env = { ...QUIET, ...options.env };
  const cwd = path.parse(homedir()).root;
  return (await runProgram(TOOLS[kind], args, { cwd, timeoutMs: TIMEOUT_MS, ...options, env })).toString();
}

export class ForgeError extends AfterturnError {
  /** The HTTP status, if the forge answered. */
  readonly status?: number;

  constructor(message: string, status?: number) {
    super('git_failed', message);
    this.status = status;
  }
}

export const hasStatus = (error: unknown, ...statuses: number[]) =>
  error instanceof ForgeError && statuses.includes(error.status ?? 0);

/** Is told what requests cost, and when the forge wants no more of them. */
export interface Meter {
  spend(points: number): void;
  pause(ms: number): void;
}

export interface Page<Node> {
  nodes: (Node | null)[];
  pageInfo: { hasNextPage: boolean; endCursor?: string | null };
}

export const nodesOf = <Node>(page?: { nodes: (Node | null)[] } | null) =>
  page?.nodes.filter((node) => node !== null) ?? [];

/** Returns the nodes of `first` and of all the pages after it. */
export async function allNodes<Node>(first: Page<Node>, next: (after: string) => Promise<Page<Node>>): Promise<Node[]> {
  const nodes = nodesOf(first);
  for (let count = 1, { pageInfo } = first; pageInfo.hasNextPage && pageInfo.endCursor; count++) {
    if (count >= LIMITS.forgePages) throw tooManyPages();
    const page = await next(pageInfo.endCursor);
    nodes.push(...nodesOf(page));
    ({ pageInfo } = page);
  }
  return nodes;
}

const tooManyPages = () =>
  new ForgeError(`The list has more than ${LIMITS.forgePages} pages, which is too long to read.`);

export class Api {
  readonly host: string;
  readonly #kind: Project['kind'];
  readonly #meter: Meter;
  readonly #signal?: AbortSignal;

  constructor({ kind, host }: Omit<Project, 'path'>, meter: Meter, signal?: AbortSignal) {
    this.host = host;
    this.#kind = kind;
    this.#meter = meter;
    this.#signal = signal;
  }

  async text(endpoint: string, flags: string[] = []): Promise<string> {
    return (await this.#request(endpoint, flags)).body;
  }

  async json<Answer>(endpoint: string, method = 'GET', input?: object): Promise<Answer> {
    return this.#parse((await this.#request(endpoint, ['--method', method], input)).body);
  }

  /** Reads a list that GitLab pages by number. */
  async list<Entry>(endpoint: string): Promise<Entry[]> {
    const entries: Entry[] = [];
    for (let page = 1; page <= LIMITS.forgePages; page++) {
      const { body, headers } = await this.#request(`${endpoint}?per_page=100&page=${page}`);
      entries.push(...this.#parse<Entry[]>(body));
      if (!headers.get('x-next-page')) return entries;
    }
    throw tooManyPages();
  }

  /** A part that is gone or forbidden comes back as null, so that it does not fail the rest of its batch. */
  async graphql<Data>(query: string, variables: object = {}): Promise<Data> {
    type Problem = { type?: string; message: string; path?: unknown[] };
    type Answer = { data?: Data & { rateLimit?: { cost: number } }; errors?: Problem[] };
    const { data, errors = [] } = await this.json<Answer>('graphql', 'POST', { query, variables });
    this.#meter.spend(Math.max(0, (data?.rateLimit?.cost ?? 1) - 1));
    if (errors.some(({ type }) => type?.startsWith('RATE_LIMIT'))) this.#meter.pause(DEFAULT_PAUSE_MS);
    const isUnseen = ({ type, path }: Problem) =>
      type === 'NOT_FOUND' || (type === 'FORBIDDEN' && /^r\d+$/.test(String(path?.[0])));
    const problem = errors.find((error) => !data || !isUnseen(error));
    if (problem || !data) throw new ForgeError(`${this.host} refused a query: ${brief(problem?.message ?? 'no data')}`);
    // A part that may be read only in part is left out whole. Without one of its checks, it could pass for green.
    const forbidden = errors.flatMap(({ type, path }) => (type === 'FORBIDDEN' ? [[path?.[0], null]] : []));
    return { ...data, ...Object.fromEntries(forbidden) };
  }

  async #request(endpoint: string, flags: string[] = [], input?: object) {
    const { host } = this;
    const tool = TOOLS[this.#kind];
    const args = ['api', endpoint, '--include', ...flags];
    if (input) args.push('--input', '-', '--header', 'Content-Type: application/json');
    // The flag takes no port. The variables do.
    if (!host.includes(':')) args.push('--hostname', host);
    const env = { [this.#kind === 'github' ? 'GH_HOST' : 'GITLAB_HOST']: host };
    const options = { env, input: input && JSON.stringify(input), signal: this.#signal };
    this.#meter.spend(1);
    // The tools exit with 1 when the forge answers with an error, and they print that answer.
    const isAnswer = (printed: Buffer) => /^HTTP\/\S+ ([3-5]\d\d|200[\s\S]*"errors")/.test(printed.toString());
    const printed = await runTool(this.#kind, args, { ...options, isAnswer }).catch((error: unknown) => {
      throw new ForgeError(brief(messageOf(error)));
    });
    const [, code, head = '', body = ''] =
      /^HTTP\/\S+ (\d+)[^\n]*\n((?:[^\r\n]+\r?\n)*)\r?\n([\s\S]*)/.exec(printed) ?? [];
    const lines = Array.from(
      head.matchAll(/^([\w-]+): *(.*)$/gm),
      ([, name = '', value = '']) => [name, value] as const,
    );
    const headers = new Map(lines.map(([name, value]) => [name.toLowerCase().replace(/^x-(?=rate)/, ''), value]));
    const status = Number(code);
    const isLimited = this.#noteLimits(status, headers, body);
    if (status < 300) return { body, headers };
    if (isLimited) throw new ForgeError(`${host} is limiting requests. Afterturn will try again later.`, 429);
    if (status === 401)
      throw new ForgeError(`${tool} is not signed in to ${host}. Run \`${tool} auth login\`.`, status);
    throw new ForgeError(code ? `${host} answered ${code}: ${reasonIn(body)}` : `${tool} printed no answer.`, status);
  }

  /** Returns whether the request was refused for coming too often. */
  #noteLimits(status: number, headers: Map<string, string>, body: string): boolean {
    const numberOf = (name: string) => Number(headers.get(name) ?? Number.NaN);
    const isLow = numberOf('ratelimit-remaining') <= (numberOf('ratelimit-limit') || 0) * RESERVED_SHARE;
    const isLimited = status === 429 || (status === 403 && (headers.has('retry-after') || /rate limit/i.test(body)));
    const untilResetMs = isLow ? numberOf('ratelimit-reset') * 1000 - Date.now() : 0;
    if (isLimited || isLow)
      this.#meter.pause(Math.min(numberOf('retry-after') * 1000 || untilResetMs || DEFAULT_PAUSE_MS, MAX_PAUSE_MS));
    return isLimited;
  }

  #parse<Answer>(body: string): Answer {
    try {
      return JSON.parse(body);
    } catch {
      throw new ForgeError(`${this.host} did not answer with JSON: ${brief(body)}`);
    }
  }
}

const brief = (text: string) => firstChars(text.replace(/\s+/g, ' ').trim(), MAX_REASON_CHARS);

function reasonIn(body: string): string {
  try {
    const { message, error } = JSON.parse(body);
    return brief(typeof message === 'string' ? message : JSON.stringify(message ?? error ?? body));
  } catch {
    return brief(body);
  }
}
