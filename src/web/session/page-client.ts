// The page's one way to call its daemon. Each try has a time limit, and an action is repeated under one key until it
// is answered, so it happens once on any network.
import { type Args, type CallOptions, Client } from '../../client/client.ts';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import type { Output } from '../../protocol/outputs.ts';
import { type CallName, isAction, routeOf } from '../../protocol/routes.ts';
import { showProgress } from './pending.ts';

/** A repeat of an action joins the first try, so it costs little. A repeat of a read starts its work anew. */
const ACTION_TRY_MS = 5000;
const READ_TRY_MS = 20_000;
const MAX_READ_TRIES = 3;
const MIN_BYTES_PER_MS = 20;
const FIRST_RETRY_MS = 200;
const MAX_RETRY_MS = 2000;
/** After this, the user no longer expects the action to happen. */
const MAX_PENDING_MS = 30 * 60_000;
const LATE_MS = 3000;

export interface PageCallOptions extends CallOptions {
  /**
   * For a caller that shows the call's progress itself. It is told when the answer is overdue, or a try was `lost`.
   * With it, a read is repeated for as long as an action.
   */
  onLate?(lost?: AfterturnError): void;
}

type Sent = Args<CallName> & { threadId?: string };

export class PageClient extends Client {
  /** The newest unanswered action of each lane. */
  readonly #lanes = new Map<string, { input: string; answer: Promise<unknown> }>();
  readonly #waits = new Set<() => void>();

  override call<Name extends CallName>(name: Name, args?: Args<Name>, bytes?: Uint8Array, options?: PageCallOptions) {
    const sent = (args ?? {}) as Sent;
    const answer = !isAction(name)
      ? this.#persist(name, sent, bytes, options)
      : options?.onLate || bytes
        ? this.#persist(name, sent, bytes, { key: newKey(), ...options })
        : this.#act(name, sent);
    return answer as Promise<Output<Name>>;
  }

  /** The connection is back, so whatever has been waiting on the old one is sent again. */
  reconnected(): void {
    for (const end of this.#waits) end();
  }

  /** The same action again joins the first. Edits of one thing go in order, so that the last one wins. */
  #act(name: CallName, args: Sent): Promise<unknown> {
    const input = JSON.stringify(args);
    const lane = `${name} ${routeOf(name).method === 'PATCH' ? args.threadId : input}`;
    const ahead = this.#lanes.get(lane);
    if (ahead?.input === input) return ahead.answer;

    const key = newKey();
    const { threadId, machine } = args;
    const takingBack = new AbortController();
    const answer = showProgress(name, takingBack, async (onLate) => {
      if (ahead) await withLateMark(ahead.answer, onLate).catch(() => {});
      try {
        return await this.#persist(name, args, undefined, { key, signal: takingBack.signal, onLate });
      } catch (error) {
        if (!takingBack.signal.aborted) throw error;
        await this.call('cancelCall', { key, threadId, machine }, undefined, { onLate });
        // This can no longer start it. It fetches the answer if the action had arrived, and a refusal if not.
        return this.#persist(name, args, undefined, { key, onLate });
      }
    }).finally(() => this.#lanes.get(lane)?.answer === answer && this.#lanes.delete(lane));
    this.#lanes.set(lane, { input, answer });
    return answer;
  }

  async #persist(name: CallName, args: Sent, bytes?: Uint8Array, { key, signal, onLate }: PageCallOptions = {}) {
    const tryMs = key ? ACTION_TRY_MS : READ_TRY_MS;
    const maxTries = key || onLate ? Infinity : MAX_READ_TRIES;
    const sendingMs = (bytes ?? JSON.stringify(args)).length / MIN_BYTES_PER_MS;
    const deadline = Date.now() + MAX_PENDING_MS;
    let silences = 0;
    for (let tries = 1; ; tries++) {
      signal?.throwIfAborted();
      // A slow link looks like a dead one, so each silence allows the next try more time.
      const limit = this.#wait(tryMs * (silences + 1) + sendingMs, LATE_MS, signal);
      try {
        return await withLateMark(this.callOnce(name, args, bytes, { key, signal: limit.signal }), onLate);
      } catch (error) {
        if (!hasCode(error, 'daemon_unavailable') || tries >= maxTries || signal?.aborted) throw error;
        if (limit.signal.aborted) silences++;
        onLate?.(error);
      } finally {
        limit.abort();
      }
      const pause = this.#wait(Math.min(FIRST_RETRY_MS * tries, MAX_RETRY_MS), 0, signal);
      await new Promise((resolve) => pause.signal.addEventListener('abort', resolve));
      if (Date.now() > deadline)
        throw new AfterturnError('daemon_unavailable', 'Afterturn never answered. Check whether that took effect.');
    }
  }

  /** Aborts after `ms`, with `signal`, or at a reconnect that comes after `minMs`. */
  #wait(ms: number, minMs: number, signal?: AbortSignal): AbortController {
    const wait = new AbortController();
    const since = Date.now();
    const end = () => wait.abort(new Error('no answer in time'));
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

/** `crypto.randomUUID` is missing on plain HTTP. */
function newKey(): string {
  return crypto.getRandomValues(new Uint32Array(4)).join('-');
}
