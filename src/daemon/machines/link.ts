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
import type { MachineAccess } from '../../protocol/remote.ts';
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
import { commandLine, faultOfExit, faultOfGreeting, LinkFault, lastLines } from './reach.ts';

const GREETING_TIMEOUT_MS = 60_000;
const STDERR_TIMEOUT_MS = 500;
const MAX_KEPT_CHARS = 4096;
const GREETING_LINE = new RegExp(`${GREETING_MARK}(\\{.*\\})\\n`);

const lost = () => new LinkFault('The connection was lost.');

export class Link {
  /** Rejects with a `LinkFault`. */
  readonly opened: Promise<Greeting>;
  /** Resolves with the reason why the link closed. */
  readonly closed: Promise<LinkFault>;
  readonly #name: string;
  readonly #child: ChildProcessWithoutNullStreams;
  readonly #ending = new AbortController();
  #http2?: ClientHttp2Session;
  #stderr = '';

  constructor(name: string, reach: MachineAccess) {
    const [program = '', ...args] = commandLine(reach);
    this.#name = name;
    // A detached process has no terminal, so a jump host cannot wait for an answer to a prompt.
    this.#child = spawn(expandHome(program), args, {
      cwd: homedir(),
      detached: process.platform !== 'win32',
      windowsHide: true,
    });
    this.#child.on('error', (error) => this.close(new LinkFault(`${program} cannot be run: ${error.message}.`, true)));
    this.#child.stdin.on('error', () => {});
    this.#child.stderr.setEncoding('utf8').on('data', (text: string) => {
      this.#stderr = lastChars(this.#stderr + text, MAX_KEPT_CHARS);
    });
    const drained = new Promise((resolve) => this.#child.once('close', resolve));
    this.#child.once('exit', async (code) => {
      await settlesWithin(systemClock, STDERR_TIMEOUT_MS, drained);
      this.close(this.#http2 ? lost() : faultOfExit(reach, code, this.#stderr));
    });
    this.closed = once(this.#ending.signal, 'abort').then(() => this.#ending.signal.reason);
    this.opened = Promise.race([this.#open(reach), this.closed.then((fault) => Promise.reject(fault))]);
  }

  /** A connection to the other machine's daemon, for one request. The bridge adds `host` and the token to it. */
  connect(): Socket {
    if (!this.#http2 || this.#ending.signal.aborted) throw lost();
    const stream = this.#http2.request({ ':method': 'CONNECT', ':authority': 'daemon' });
    // Node 20 frees a batch of writes too early if the last write is empty, as at a request's end. So batching is off.
    stream._writev = undefined;
    // Errors can be ignored here, because the caller also sees the stream close.
    return stream.on('error', () => {}) as Duplex as Socket;
  }

  /** The headers that every request on this link has. */
  get headers(): OutgoingHttpHeaders {
    return { [MACHINE_HEADER]: this.#name };
  }

  request(method: string, path: string, headers: OutgoingHttpHeaders = {}, body?: Readable): Promise<IncomingMessage> {
    return new Promise((resolve, reject) => {
      const socket = this.connect();
      // With `connection: close`, an early error answer could be lost when an unfinished upload is reset.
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
    // This can run inside an HTTP/2 read. On Node 20, destroying the connection there loops for ever and fills memory.
    setImmediate(() => this.#http2?.destroy());
    // Closing the pipes also ends the children of a wrapper script.
    for (const pipe of this.#child.stdio) pipe?.destroy();
    this.#child.kill();
  }

  async #open(reach: MachineAccess): Promise<Greeting> {
    const { stdout, stdin } = this.#child;
    const silent = () => {
      const trouble = `It gave no answer in ${GREETING_TIMEOUT_MS / 1000} s. ${lastLines(this.#stderr)}`;
      this.close(new LinkFault(trouble.trim()));
    };
    const cancel = systemClock.after(GREETING_TIMEOUT_MS, silent);
    void this.closed.then(cancel);
    const greeting = await greetingIn(stdout);
    cancel();
    const fault = faultOfGreeting(reach, greeting, this.#stderr);
    if (fault) throw fault;
    const socket = await socketOverPipes(stdout, stdin);
    const http2 = connect('http://daemon', {
      ...SESSION_OPTIONS,
      createConnection: () => socket,
    });
    this.#http2 = http2;
    http2.on('error', () => this.close()).on('close', () => this.close());
    await once(http2, 'connect');
    keepAlive(http2, stdout, () => this.close(new LinkFault('It stopped answering.')));
    return greeting;
  }
}

/** Reads only the greeting, and puts any bytes after it back into the stream. */
async function greetingIn(stdout: Readable): Promise<Greeting> {
  let seen = '';
  const line = await new Promise<string>((resolve) => {
    stdout.on('data', function look(chunk: Buffer) {
      seen = seen.slice(-MAX_KEPT_CHARS) + chunk.toString('latin1');
      const found = GREETING_LINE.exec(seen);
      if (!found) return;
      stdout.off('data', look).pause();
      stdout.unshift(Buffer.from(seen.slice(found.index + found[0].length), 'latin1'));
      resolve(found[1] as string);
    });
  });
  return JSON.parse(line);
}
