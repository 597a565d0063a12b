// Asks a running Pi about its MCP servers and skills. Pi has no call for its servers, so this runs its `/mcp` command,
// which stays out of the session and answers in notifications (dist/extensions/mcp/index.js in Pi 1.11).
import path from 'node:path';
import pLimit from 'p-limit';
import type { McpServer, McpSignIn, ThreadTools } from '../../protocol/thread-tools.ts';
import type { AgentContext, Inspector } from '../adapter.ts';
import { configsIn, serverSecrets, withoutSecrets } from '../mcp-secrets.ts';
import type { SlashCommand, UiRequest } from './frames.ts';
import type { Rpc } from './rpc.ts';
import { settingsFolders } from './rules.ts';

/** Matches a server's line, such as `shop: connected, 2 tools (codemode)`, and the indented error below it. */
const SERVER_LINE = /^([\w-]+): ([a-z -]+?)(?:, (\d+) tools|, [^\n]*)? \([\w-]+\)((?:\n {4}.*)*)$/gm;
const STATUS = new RegExp(`^(No MCP servers configured|config error: |overridden: )|${SERVER_LINE.source}`, 'm');
const SIGN_IN_LINK = /^Sign in to MCP server "([\w-]+)" in your browser:\n(\S+)$/;
const SIGN_IN_PROMPT = /^Waiting for sign-in to "([\w-]+)"/;
const STATES: Record<string, McpServer['state']> = {
  connected: 'connected',
  connecting: 'starting',
  starting: 'starting',
  failed: 'failed',
  'needs sign-in': 'needs_sign_in',
  disabled: 'disabled',
};

export function parseStatus(text: string): Pick<ThreadTools, 'servers' | 'problems'> {
  const servers = [...text.matchAll(SERVER_LINE)].map(([, name = '', state = '', tools, error = '']) => ({
    name,
    state: STATES[state] ?? 'disconnected',
    toolCount: tools === undefined ? undefined : Number(tools),
    error: error.replaceAll('\n    ', '\n').trim() || undefined,
  }));
  return { servers, problems: text.match(/(?<=^config error: ).*/gm) ?? [] };
}

export async function secretsOf({ cwd, launch }: AgentContext): Promise<string[]> {
  const files = settingsFolders(cwd, launch.env).map((folder) => path.join(folder, 'mcp.json'));
  return serverSecrets(await configsIn(files), launch);
}

/** A notification as the thread may keep it. One about servers, such as the answer to `/mcp`, repeats their errors. */
export function safeNotification(text: string, secrets: string[]): string {
  if (SIGN_IN_LINK.test(text) || !(/\bMCP\b/.test(text) || STATUS.test(text))) return text;
  // This one comes unasked, so it must not rely on the secrets being known. Pi can get one by running a command.
  const isUnasked = text.startsWith('MCP servers need attention');
  return withoutSecrets(isUnasked ? text.replace(/(?<=^ {2}[\w-]+: failed): .*/gm, '') : text, secrets);
}

export class PiInspector implements Inspector {
  readonly #rpc: Rpc;
  readonly #context: AgentContext;
  readonly #commands: SlashCommand[];
  /** A notification does not name the command that it answers, so commands run one at a time. */
  readonly #queue = pLimit(1);
  #take?: (frame: UiRequest) => boolean;
  /** For each server whose sign-in is under way, the id of the dialog in which Pi waits for it. */
  readonly #signIns = new Map<string, string | undefined>();

  constructor(rpc: Rpc, context: AgentContext, commands: SlashCommand[]) {
    this.#rpc = rpc;
    this.#context = context;
    this.#commands = commands;
  }

  /** Returns true if the frame answers one of our commands, and so must not appear in the thread. */
  takes(frame: UiRequest): boolean {
    const server = frame.title?.match(SIGN_IN_PROMPT)?.[1];
    // A later dialog for the same server belongs to a `/mcp login` that the user has sent.
    const isOurs = server && this.#signIns.has(server) && !this.#signIns.get(server);
    if (!isOurs) return this.#take?.(frame) ?? false;
    this.#signIns.set(server, frame.id);
    return true;
  }

  async list(): Promise<ThreadTools> {
    const skills = this.#commands
      .filter(({ source }) => source === 'skill')
      .map(({ name, description = '', sourceInfo }) => ({
        name: name.replace(/^skill:/, ''),
        description,
        source: sourceInfo?.scope,
      }));
    // Without its MCP extension, Pi would send the command to the model.
    if (!this.#commands.some(({ name, source }) => name === 'mcp' && source === 'extension'))
      return { skills, problems: [] };
    const status = await this.#run('', ({ notifyType, message = '' }) => notifyType === 'info' && STATUS.test(message));
    return { skills, problems: [], ...(status?.message && parseStatus(status.message)) };
  }

  secrets(): Promise<string[]> {
    return secretsOf(this.#context);
  }

  async reconnect(server: string): Promise<void> {
    const isAnswer = (frame: UiRequest) => isError(frame) || !!frame.message?.startsWith('Reconnected to MCP server');
    const answer = await this.#run(`reconnect ${server}`, isAnswer);
    if (answer && isError(answer)) throw new Error(answer.message);
  }

  async signIn(server: string): Promise<McpSignIn> {
    const earlier = this.#signIns.get(server);
    if (earlier) this.#rpc.write({ type: 'extension_ui_response', id: earlier, cancelled: true });
    this.#signIns.set(server, undefined);
    const isAnswer = (frame: UiRequest) => isError(frame) || frame.message?.match(SIGN_IN_LINK)?.[1] === server;
    const answer = await this.#run(`login ${server}`, isAnswer);
    if (answer && isError(answer)) throw new Error(answer.message);
    return { url: answer?.message?.match(SIGN_IN_LINK)?.[2] };
  }

  /** Resolves with the command's answer, or with nothing if the command ends without one. */
  #run(words: string, isAnswer: (frame: UiRequest) => boolean): Promise<UiRequest | undefined> {
    const answered = () =>
      new Promise<UiRequest | undefined>((resolve, reject) => {
        this.#take = (frame) => {
          if (frame.method !== 'notify' || !isAnswer(frame)) return false;
          resolve(frame);
          return true;
        };
        this.#rpc.call({ type: 'prompt', message: `/mcp ${words}` }).then(() => resolve(undefined), reject);
      }).finally(() => {
        this.#take = undefined;
      });
    return this.#queue(answered);
  }
}

const isError = ({ notifyType }: UiRequest) => notifyType === 'error';
