import { backoff } from '../protocol/backoff.ts';
import { hasCode } from '../protocol/errors.ts';
import { HEARTBEAT_MS } from '../protocol/live.ts';
import type { Client } from './client.ts';
import type { Socket } from './transport.ts';

/** `unauthorized` is final: the token is wrong, and trying again cannot help. */
export type Connectivity = 'connecting' | 'live' | 'reconnecting' | 'unauthorized';

export interface LinkListener<Frame> {
  /** The socket's path under /api. The default is /live. */
  path?: string;
  /** It is called for every connection attempt, so the query can carry the newest cursor. */
  query(): Record<string, unknown>;
  /** `first` marks the first frame of a connection. */
  frame(frame: Frame, first: boolean): void;
  lost(connectivity: Connectivity): void;
}

const FIRST_RETRY_MS = 50;
const MAX_RETRY_MS = 2000;
const PROBE_TIMEOUT_MS = 5000;
const SILENCE_MS = 2 * HEARTBEAT_MS;
const MAX_SILENCE_MS = 8 * SILENCE_MS;

/** A WebSocket to the daemon that reconnects automatically. */
export class LiveLink<Frame extends { type: string }> {
  readonly #client: Client;
  readonly #listener: LinkListener<Frame>;
  #socket?: Socket;
  #retry?: ReturnType<typeof setTimeout>;
  #watchdog?: ReturnType<typeof setTimeout>;
  #failures = 0;
  #silenceMs = SILENCE_MS;
  #lastFrameAt = 0;
  #closed = false;

  constructor(client: Client, listener: LinkListener<Frame>) {
    this.#client = client;
    this.#listener = listener;
    client.links.add(this);
    this.#connect();
  }

  send(frame: unknown): void {
    this.#socket?.send(JSON.stringify(frame));
  }

  reconnectIfSilent(since: number): void {
    if (this.#socket && this.#lastFrameAt < since) void this.#recover(true);
  }

  close(): void {
    this.#closed = true;
    this.#client.links.delete(this);
    this.#drop();
  }

  #connect(): void {
    let frames = 0;
    this.#lastFrameAt = Date.now();
    const socket = this.#client.connect(
      this.#listener.query(),
      {
        frame: (text) => {
          if (this.#socket !== socket) return;
          this.#failures = 0;
          this.#lastFrameAt = Date.now();
          const frame: Frame = JSON.parse(text);
          // The daemon sends a heartbeat only when it is idle, so no large frame needs the longer timeout.
          if (frame.type === 'heartbeat') this.#silenceMs = SILENCE_MS;
          this.#listener.frame(frame, ++frames === 1);
        },
        closed: () => {
          if (this.#socket === socket) void this.#recover(frames > 0);
        },
      },
      this.#listener.path,
    );
    this.#socket = socket;
    const checkSilence = () => {
      const leftMs = this.#lastFrameAt + this.#silenceMs - Date.now();
      if (leftMs > 0) this.#watchdog = setTimeout(checkSilence, Math.min(leftMs, SILENCE_MS));
      else {
        // On a slow network one large frame looks like silence, so the next connection gets a longer timeout.
        this.#silenceMs = Math.min(this.#silenceMs * 2, MAX_SILENCE_MS);
        void this.#recover(false);
      }
    };
    checkSilence();
  }

  async #recover(wasOpen: boolean, wasDown = false): Promise<void> {
    this.#drop();
    this.#listener.lost('reconnecting');
    // A browser does not say why a WebSocket was refused, so an HTTP call finds the reason.
    const refusal = wasOpen ? undefined : await this.#probe();
    if (this.#closed) return;
    if (hasCode(refusal, 'unauthorized')) return this.#listener.lost('unauthorized');
    // Firefox delays a new socket after each failed one, by up to a minute, so poll over HTTP until the daemon is up.
    const isDown = hasCode(refusal, 'daemon_unavailable');
    // The daemon was unreachable, so a large frame did not cause the silence. Reset the timeout.
    if (isDown) this.#silenceMs = SILENCE_MS;
    if (wasDown && !isDown) return this.#connect();
    const waitMs = backoff(this.#failures++, FIRST_RETRY_MS, MAX_RETRY_MS);
    this.#retry = setTimeout(() => (isDown ? this.#recover(false, true) : this.#connect()), waitMs);
  }

  #probe(): Promise<unknown> {
    const signal = AbortSignal.timeout(PROBE_TIMEOUT_MS);
    return this.#client.callOnce('status', {}, undefined, { signal }).catch((error: unknown) => error);
  }

  #drop(): void {
    clearTimeout(this.#retry);
    clearTimeout(this.#watchdog);
    const socket = this.#socket;
    this.#socket = undefined;
    socket?.close();
  }
}
