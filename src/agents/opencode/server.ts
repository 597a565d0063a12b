// All threads of a profile share one `opencode serve`, because each server takes hundreds of megabytes.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { createOpencodeClient, type OpencodeClient } from '@opencode-ai/sdk/v2/client';
import { LIMITS } from '../../protocol/limits.ts';
import type { Failure } from '../../protocol/records.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { readLines } from '../../system/lines.ts';
import { type AgentContext, AgentFailure, type CallTool } from '../adapter.ts';
import { mistakenFolder } from '../common/mistaken-folder.ts';
import { exitOf, withinStartLimit } from '../common/process.ts';
import type { Located } from '../discovery.ts';
import { CALL_PREFIX } from './facts.ts';
import { fetchByHeader } from './folder-routing.ts';
import { type Frame, isUsed } from './frames.ts';
import { servePlugin, withPlugin } from './plugin-link.ts';

/** When the event stream ends, wait this long for the process to exit, since its exit explains the cause better. */
const EXIT_TIMEOUT_MS = 1500;
const UNLOAD_TIMEOUT_MS = 15_000;
const STREAM_LOST: Failure = {
  code: 'agent_exited',
  message: 'The connection to OpenCode broke, so it was ended. The next message starts it again.',
};

export interface Member {
  cwd: string;
  sessionId?(): string | undefined;
  callTool?: CallTool;
  working(): boolean;
  /** `folder` is the folder that OpenCode actually worked in. */
  read(frame: Frame, folder: string): void;
  serverEnded(failure: Failure): void;
}

const servers = new Map<string, Server>();

export function joinServer(context: AgentContext, located: Located, member: Member): Server {
  const key = JSON.stringify([located, context.launch.args, context.launch.delegates]);
  // A server reads the user's own config only once. An earlier one keeps its threads, and ends with the last of them.
  const server = (!context.fresh && servers.get(key)) || new Server(context, located, key);
  servers.set(key, server);
  server.members.add(member);
  return server;
}

export class Server {
  readonly members = new Set<Member>();
  /** This is the first thread's context. Only the parts that outlive a thread are used. */
  readonly #context: Pick<AgentContext, 'endShared' | 'gate' | 'log'>;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #exit: Promise<Failure>;
  readonly #url: Promise<string>;
  readonly #headers: { authorization: string };
  readonly #key: string;
  readonly #unloading = new Map<string, { done: Promise<unknown>; resolve(): void }>();
  #ending?: Promise<void>;

  constructor(context: AgentContext, located: Located, key: string) {
    const password = randomBytes(24).toString('base64url');
    const env = {
      OPENCODE_EXPERIMENTAL_BACKGROUND_SUBAGENTS: '1',
      ...withPlugin(located.env, context.stateFolder, context.launch.delegates),
      OPENCODE_SERVER_USERNAME: 'opencode',
      OPENCODE_SERVER_PASSWORD: password,
    };
    const args = ['serve', ...context.launch.args, '--hostname=127.0.0.1', '--port=0'];
    this.#context = context;
    this.#key = key;
    this.#headers = { authorization: `Basic ${btoa(`opencode:${password}`)}` };
    this.#child = context.spawn(located.path, args, { env, cwd: context.stateFolder, shared: true });
    this.#exit = exitOf(this.#child, 'OpenCode');
    const died = this.#exit.then(({ code, message }) => Promise.reject(new AgentFailure(code, message)));
    this.#url = withinStartLimit('OpenCode', Promise.race([this.#listen(), died]));
  }

  async client(directory: string): Promise<OpencodeClient> {
    await this.#unloading.get(directory)?.done;
    const baseUrl = await this.#url;
    const fetch = mistakenFolder(directory) ? fetchByHeader(directory) : undefined;
    return createOpencodeClient({ baseUrl, directory, headers: this.#headers, fetch });
  }

  /** If `stuck`, the session did not stop, so the server is ended too, unless another thread is working on it. */
  async leave(member: Member, stuck = false): Promise<void> {
    const sessionId = member.sessionId?.();
    if (sessionId && this.members.size > 1) await this.#context.endShared(this.#child, sessionId);
    if (!this.members.delete(member)) return this.#ending;
    const others = [...this.members];
    if (!others.length || (stuck && !others.some((other) => other.working()))) return this.#end(STREAM_LOST);
    if (!stuck && !others.some(({ cwd }) => cwd === member.cwd)) this.#unload(member.cwd);
  }

  /** Ends the folder's MCP and language servers, and makes OpenCode read the folder's config again next time. */
  #unload(directory: string): void {
    // OpenCode answers the call before it unloads, and any call for that folder in between would hang.
    let resolve = () => {};
    const reported = new Promise<void>((done) => {
      resolve = done;
    });
    void this.client(directory)
      .then((client) => client.instance.dispose({}, { throwOnError: true }))
      .catch(resolve);
    const done = settlesWithin(systemClock, UNLOAD_TIMEOUT_MS, reported).then(() => this.#unloading.delete(directory));
    this.#unloading.set(directory, { done, resolve });
  }

  async #listen(): Promise<string> {
    const callerOf = (id: string) => [...this.members].find((member) => member.sessionId?.() === id)?.callTool;
    const serve = servePlugin(this.#child.stdin, callerOf);
    const url = await new Promise<string>((resolve) =>
      readLines(this.#child.stdout, LIMITS.agentFrameBytes, (line) => {
        if (line.startsWith(CALL_PREFIX))
          return void serve(line).catch((error) => this.#context.log('skipped a tool call', error));
        const address = line.match(/listening on (http:\/\/127\.0\.0\.1:\d+)/)?.[1];
        if (address) resolve(address);
      }),
    );
    // The SDK's reader is not used, because it cannot be paused, and it silently reconnects and loses events.
    const [response] = await once(get(`${url}/global/event`, { headers: this.#headers, agent: false }), 'response');
    if (response.statusCode !== 200) throw new Error(`its event stream answered ${response.statusCode}`);
    const stream = this.#context.gate(response);
    stream.on('close', async () => {
      this.#retire();
      await this.#end(await Promise.race([this.#exit, sleep(EXIT_TIMEOUT_MS, STREAM_LOST)]));
    });
    readLines(stream, LIMITS.agentFrameBytes, (line) => this.#dispatch(line));
    return url;
  }

  #dispatch(line: string): void {
    if (!line.startsWith('data:')) return;
    try {
      const { directory, payload } = JSON.parse(line.slice('data:'.length));
      if (payload.type === 'server.instance.disposed') this.#unloading.get(payload.properties.directory)?.resolve();
      else if (isUsed(payload)) for (const member of this.members) member.read(payload, directory);
    } catch (error) {
      this.#context.log('skipped a frame', error);
    }
  }

  /** From now on, new threads get a new server process. */
  #retire(): void {
    if (servers.get(this.#key) === this) servers.delete(this.#key);
  }

  /** Shell commands would outlive the server, so they are ended before any thread is told of the exit. */
  #end(failure: Failure): Promise<void> {
    this.#retire();
    this.#ending ??= this.#context.endShared(this.#child).then(() => {
      for (const member of this.members) member.serverEnded(failure);
      this.members.clear();
    });
    return this.#ending;
  }
}
