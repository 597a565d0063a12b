// The page makes all its calls through this client. Each try has a timeout, and an action (a call that changes
// something) is retried with the same idempotency key until it is answered, so it takes effect exactly once.

import { type Args, type CallOptions, Client } from '../../client/client.ts';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import { type CallName, isAction, routeOf } from '../../protocol/routes.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { showProgress } from './pending.ts';

/** Actions time out sooner: a retried action only waits for the first try, but a retried read repeats the work. */
const ACTION_LIMIT = { firstMs: 5000, growth: 1.25 };
const READ_LIMIT = { firstMs: 20_000, growth: 3 };
const MAX_READ_TRIES = 3;
const MIN_BYTES_PER_MS = 20;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 2000;
/** Retries stop after this long, because the user no longer expects the action to happen. */
const MAX_PENDING_MS = 30 * 60_000;
const LATE_MS = 3000;

export interface PageCallOptions extends CallOptions {
  /**
   * Set this if the caller shows progress itself. It is called when the answer is overdue or a try was `lost`. With it,
   * a read is retried for as long as an action is.
   */
  onLate?(lost?: AfterturnError): void;
}

/** With these options, a call is retried without showing a toast. */
export const QUIETLY: PageCallOptions = { onLate() {} };

type Sent = { threadId?: string; machine?: string; [input: string]: unknown };

interface Unanswered {
  name: CallName;
  args: Sent;
  answer: Promise<unknown>;
}

/** Whether a thread's later actions must wait for this one. A message must not overtake a change to a safer mode. */
function blocksLaterActions(name: CallName): boolean {
  return routeOf(name).method === 'PATCH' || name === 'stop' || name === 'withdrawMessage';
}

export class PageClient extends Client {
  /** The actions that have no answer yet, oldest first. */
  readonly #unanswered = new Set<Unanswered>();
  readonly #waits = new Set<() => void>();

  override call<Name extends CallName>(name: Name, args?: Args<Name>, bytes?: Uint8Array, options?: PageCallOptions) {
    const sent = (args ?? {}) as Sent;
    const answer = isAction(name) ? this.#act(name, sent, bytes, options) : this.#persist(name, sent, bytes, options);
    return answer as Promise<Output<Name>>;
  }

  /** Call this when the connection is back. It retries the calls that were waiting on the old connection. */
  reconnected(): void {
    for (const end of this.#waits) end();
  }

  #act(name: CallName, args: Sent, bytes?: Uint8Array, options?: PageCallOptions): Promise<unknown> {
    const earlier = [...this.#unanswered].filter((other) => other.args.threadId === args.threadId);
    const duplicate = earlier.findLast((other) => other.name === name);
    if (duplicate && !bytes && JSON.stringify(duplicate.args) === JSON.stringify(args)) return duplicate.answer;

    const ahead = earlier.filter((other) => blocksLaterActions(other.name)).map(({ answer }) => answer);
    const key = options?.key ?? newKey();
    const send = async ({ signal, onLate }: PageCallOptions) => {
      if (ahead.length) await withLateMark(Promise.allSettled(ahead), onLate);
      return this.#persist(name, args, bytes, { key, signal, onLate });
    };
    const sendUnlessTakenBack = (signal: AbortSignal, onLate: PageCallOptions['onLate']) =>
      send({ signal, onLate }).catch(async (error) => {
        if (!signal.aborted) throw error;
        const place = { threadId: args.threadId, machine: args.machine };
        await this.#persist('cancelCall', { key, ...place }, undefined, { onLate });
        // The key is cancelled, so this cannot start the action. It gets the result if it had run, or else an error.
        return send({ onLate });
      });
    const answer = options?.onLate ? send(options) : showProgress(name, sendUnlessTakenBack);
    const action: Unanswered = { name, args, answer: answer.finally(() => this.#unanswered.delete(action)) };
    this.#unanswered.add(action);
    return action.answer;
  }

  async #persist(name: CallName, args: Sent, bytes?: Uint8Array, { key, signal, onLate }: PageCallOptions = {}) {
    const { firstMs, growth } = isAction(name) ? ACTION_LIMIT : READ_LIMIT;
    const maxTries = isAction(name) || onLate ? Infinity : MAX_READ_TRIES;
    const sendingMs = (bytes ?? JSON.stringify(args)).length / MIN_BYTES_PER_MS;
    const startedAt = Date.now();
    let silences = 0;
    for (let tries = 1; ; tries++) {
      signal?.throwIfAborted();
      // A slow network looks like a dead one, so each timeout gives the next try more time.
      const limit = this.#wait(firstMs * growth ** silences + sendingMs, LATE_MS, signal);
      try {
        const triedAt = Date.now();
        const answer = await withLateMark(
          this.callOnce(name, args as Args<CallName>, bytes, { key, signal: limit.signal }),
          onLate,
        );
        // A quick answer after a timeout means that a connection died unnoticed. The WebSockets may be dead too.
        if (silences && Date.now() - triedAt < LATE_MS)
          for (const link of this.links) link.reconnectIfSilent(startedAt);
        return answer;
      } catch (error) {
        if (error instanceof AfterturnError) error.message = fromDaemon(error.message);
        if (!hasCode(error, 'daemon_unavailable') || tries >= maxTries || signal?.aborted) throw error;
        if (limit.signal.aborted) silences++;
        onLate?.(error);
      } finally {
        limit.abort();
      }
      const pause = this.#wait(Math.min(FIRST_RETRY_MS * tries, MAX_RETRY_MS), 0, signal);
      await new Promise((resolve) => pause.signal.addEventListener('abort', resolve));
      if (Date.now() - startedAt > MAX_PENDING_MS)
        throw new AfterturnError(
          'daemon_unavailable',
          t('Afterturn never answered. Check whether the action took effect.'),
        );
    }
  }

  /** Returns a controller that aborts after `ms`, when `signal` aborts, or at a reconnect after at least `minMs`. */
  #wait(ms: number, minMs: number, signal?: AbortSignal): AbortController {
    const wait = new AbortController();
    const since = Date.now();
    const end = () => wait.abort(new Error(t('no answer in time')));
    const endIfOld = () => Date.now() - since >= minMs && end();
    const timer = setTimeout(end, ms);
    this.#waits.add(endIfOld);
    signal?.addEventListener('abort', end, { signal: wait.signal });
    wait.signal.addEventListener('abort', () => {
      clearTimeout(timer);
      this.#waits.delete(endIfOld);
    });
    return wait;
  }
}

function withLateMark<Value>(answer: Promise<Value>, onLate?: () => void): Promise<Value> {
  const timer = onLate && setTimeout(onLate, LATE_MS);
  return answer.finally(() => clearTimeout(timer));
}

/** Returns a random idempotency key. `crypto.randomUUID` is missing on plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
