// One process whose stdin and stdout lead to `afterturn bridge` on another machine.

import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { type IncomingMessage, type OutgoingHttpHeaders, request } from 'node:http';
import { type ClientHttp2Session, connect } from 'node:http2';
import type { Socket } from 'node:net';
import { homedir } from 'node:os';
import type { Duplex, Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { ErrorBody } from '../../protocol/errors.ts';
import type { Reach } from '../../protocol/remote.ts';
import { MACHINE_HEADER } from '../../protocol/routes.ts';
import { lastChars } from '../../protocol/text.ts';
import {
  GREETING_MARK,
  type Greeting,
  keepAlive,
  SESSION_OPTIONS,
  socketOverPipes,
} from '../../system/bridge-stream.ts';
import { settlesWithin, systemClock } from '../../system/clock.ts';
import { expandHome } from '../../system/paths.ts';
import { commandLine, faultOfExit, faultOfGreeting, LinkFault, lastWords } from './reach.ts';

const GREETING_WAIT_MS = 60_000;
const LAST_WORDS_WAIT_MS = 500;
const KEPT_CHARS = 4096;
const GREETING_LINE = new RegExp(`${GREETING_MARK}(\\{.*\\})\\n`);

const lost = () => new LinkFault('The connection was lost.');

export class Link {
  /** Rejects with a `LinkFault`. */
  readonly opened: Promise<Greeting>;
  /** Gives the reason. */
  readonly closed: Promise<LinkFault>;
  readonly #name: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ending = new AbortController();
  #session?: ClientHttp2Session;
  #stderr = '';

  constructor(name: string, reach: Reach) {
    const [program = '', ...args] = commandLine(reach);
    this.#name = name;
    // Detached, it has no terminal on which a jump host could ask a question.
    this.#child = spawn(expandHome(program), args, {
      cwd: homedir(),
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    this.#child.on('error', (error) => this.close(new LinkFault(`${program} cannot be run: ${error.message}.`, true)));
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = lastChars(this.#stderr + text, KEPT_CHARS);
    });
    const drained = new Promise((resolve) => this.#child.once('close', resolve));
    this.#child.once('exit', async (code) => {
      await settlesWithin(systemClock, LAST_WORDS_WAIT_MS, drained);
      this.close(this.#session ? lost() : faultOfExit(reach, code, this.#stderr));
    });
    this.closed = once(this.#ending.signal, 'abort').then(() => this.#ending.signal.reason);
    this.opened = Promise.race([this.#open(reach), this.closed.then((fault) => Promise.reject(fault))]);
  }

  /** A connection to the far daemon, for one request. The bridge adds `host` and the token to it. */
  connect(): Socket {
    if (!this.#session || this.#ending.signal.aborted) throw lost();
    const stream = this.#session.request({ ':method': 'CONNECT', ':authority': 'daemon' });
    // Node 20 frees a batch of writes before sending it if the last is empty, as a request's end is. So none are batched.
    stream._writev = undefined;
    // Whoever holds it sees it close.
    return stream.on('error', () => {}) as Duplex as Socket;
  }

  /** What every request on this link carries. */
  get headers(): OutgoingHttpHeaders {
    return { [MACHINE_HEADER]: this.#name };
  }

  request(method: string, path: string, headers: OutgoingHttpHeaders = {}, body?: Readable): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const socket = this.connect();
      // With `close`, a refusal could be lost in the reset of an upload that is still being written.
      const all = { ...headers, ...this.headers, connection: 'keep-alive' };
      const outgoing = request({ method, path, headers: all, setHost: false, createConnection: () => socket });
      outgoing.on('error', reject).on('response', (response) => {
        response.once('end', () => (outgoing.writableFinished ? socket.end().resume() : socket.destroy()));
        resolve(response);
      });
      if (body) body.on('error', (error) => outgoing.destroy(error)).pipe(outgoing);
      else outgoing.end();
    });
  }

  async get(path: string, query: object): Promise<unknown> {
    const given = Object.entries(query).filter(([, value]) => value !== undefined);
    const response = await this.request('GET', `${path}?${new URLSearchParams(given)}`);
    const answer = await json(response);
    if (response.statusCode !== 200) throw new Error((answer as { error: ErrorBody }).error.message);
    return answer;
  }

  close(fault = lost()): void {
    if (this.#ending.signal.aborted) return;
    this.#ending.abort(fault);
    // This can be called from within the session's own read. Destroyed there, Node 20's loops for ever and fills the memory.
    setImmediate(() => this.#session?.destroy());
    // Without its pipes, a wrapper's children end too.
    for (const pipe of this.#child.stdio) pipe?.destroy();
    this.#child.kill();
  }

  async #open(reach: Reach): Promise<Greeting> {
    const { stdout, stdin } = this.#child;
    const silent = () => {
      const trouble = `It gave no answer in ${GREETING_WAIT_MS / 1000} s. ${lastWords(this.#stderr)}`;
      this.close(new LinkFault(trouble.trim()));
    };
    const cancel = systemClock.after(GREETING_WAIT_MS, silent);
    void this.closed.then(cancel);
    const greeting = await greetingIn(stdout);
    cancel();
    const fault = faultOfGreeting(reach, greeting, this.#stderr);
    if (fault) throw fault;
    const socket = await socketOverPipes(stdout, stdin);
    const session = connect('http://daemon', {
      ...SESSION_OPTIONS,
      createConnection: () => socket,
    });
    this.#session = session;
    session.on('error', () => this.close()).on('close', () => this.close());
    await once(session, 'connect');
    keepAlive(session, stdout, () => this.close(new LinkFault('It stopped answering.')));
    return greeting;
  }
}

/** Takes no more than the greeting: what follows is put back. */
async function greetingIn(stdout: Readable): Promise<Greeting> {
  let seen = '';
  const line = await new Promise<string>((resolve) => {
    stdout.on('data', function look(chunk: Buffer) {
      seen = seen.slice(-KEPT_CHARS) + chunk.toString('latin1');
      const found = GREETING_LINE.exec(seen);
      if (!found) return;
      stdout.off('data', look).pause();
      stdout.unshift(Buffer.from(seen.slice(found.index + found[0].length), 'latin1'));
      resolve(found[1] as string);
    });
  });
  return JSON.parse(line);
}
