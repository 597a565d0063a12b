// Delivers each message to Codex exactly once. `turn/start` would merge a message into a turn that has just started, so
// messages go through Codex's own queue, and count as delivered only when Codex echoes them.
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import type { AgentContext } from '../adapter.ts';
import { RpcError } from '../common/json-rpc.ts';
import type { AppServer } from './app-server.ts';
import type { TurnCall } from './slash.ts';
import type { TurnOver } from './translate/output.ts';
import type { RootThread } from './translate/root-thread.ts';
import type { Input } from './wire.ts';

/** An echo takes about 10 ms. After this long without one, Codex's queue is checked for the message. */
const ECHO_TIMEOUT_MS = 250;

interface Outgoing {
  clientId: string;
  input: Input[];
  steer: boolean;
  /** For a slash command, this call is made instead of sending the input. */
  call?: TurnCall;
}

interface PendingMessage extends Outgoing {
  place: { at: 'unsent' } | { at: 'steered'; turnId: string } | { at: 'queued'; id: string } | { at: 'called' };
  withdrawn?: boolean;
  /** The reason to report if a turn that may have belonged to this message ended without echoing it. */
  missed?: string;
}

export class Delivery {
  readonly #server: AppServer;
  readonly #root: RootThread;
  readonly #log: AgentContext['log'];
  readonly #pending = new Map<string, PendingMessage>();
  readonly #queue = pLimit(1);
  #echoTimer?: NodeJS.Timeout;
  #closed = false;

  constructor(server: AppServer, root: RootThread, { log }: Pick<AgentContext, 'log'>) {
    this.#server = server;
    this.#root = root;
    this.#log = log;
  }

  send(outgoing: Outgoing): Promise<void> {
    this.#pending.set(outgoing.clientId, { ...outgoing, place: { at: 'unsent' } });
    return this.advance();
  }

  echoed(clientId: string): void {
    this.#pending.delete(clientId);
  }

  withdraw(clientId: string): Promise<void> {
    return this.#inOrder(async () => {
      const pending = this.#pending.get(clientId);
      if (!pending) return;
      pending.withdrawn = true;
      // A steering message cannot be withdrawn, but the interrupt that follows drops it.
      if (pending.place.at === 'unsent' || (await this.#unqueue(pending))) this.#returnMessage(pending);
    });
  }

  turnOver({ turnId, failure, warning, shown }: TurnOver): Promise<void> {
    const reason = `Codex did not accept it. ${failure?.message ?? warning ?? ''}`.trim();
    if (!shown) for (const pending of this.#submitted()) pending.missed = reason;
    return this.#inOrder(async () => {
      for (const pending of this.#pending.values()) {
        if (pending.place.at !== 'steered' || pending.place.turnId !== turnId) continue;
        if (pending.withdrawn || failure) this.#returnMessage(pending, reason);
        else pending.place = { at: 'unsent' };
      }
      await this.#submitAll();
    });
  }

  advance(): Promise<void> {
    return this.#inOrder(() => this.#submitAll());
  }

  /** Empties Codex's queue, because what stays there would run when any program next opens the session. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#echoTimer);
    await this.#queue(() => {});
    await Promise.allSettled([...this.#pending.values()].map((pending) => this.#unqueue(pending)));
  }

  #inOrder(step: () => Promise<void>): Promise<void> {
    return this.#queue(() => (this.#closed ? undefined : step()));
  }

  async #submitAll(): Promise<void> {
    for (const pending of this.#pending.values()) {
      if (pending.place.at !== 'unsent') continue;
      await this.#submit(pending).catch((error) => {
        if (!(error instanceof RpcError)) throw error;
        this.#returnMessage(pending, `Codex refused it: ${messageOf(error)}`);
      });
    }
    // After an interrupt, Codex's queue is paused. At other times Codex has started the message and rejects this call.
    const queuedSubmissionId = this.#submitted().map(({ place }) => place.at === 'queued' && place.id)[0];
    if (queuedSubmissionId && !this.#root.isWorking) {
      await this.#server.call('thread/queue/start', { threadId: this.#root.id, queuedSubmissionId }).catch(() => {});
    }
    clearTimeout(this.#echoTimer);
    if (!this.#submitted().length || this.#closed) return;
    const checkEchoes = () =>
      this.#inOrder(() => this.#findUnechoed()).catch((error) => this.#log('lost a message', error));
    this.#echoTimer = setTimeout(checkEchoes, ECHO_TIMEOUT_MS);
  }

  async #submit(pending: PendingMessage): Promise<void> {
    const { clientId, input, call } = pending;
    const threadId = this.#root.id;
    if (call) {
      // The call would end the running turn, so it waits.
      if (this.#root.isWorking) return;
      pending.place = { at: 'called' };
      this.#root.expect(clientId, 'command');
      await this.#server.call(call.method, { threadId, ...call.params });
      return;
    }
    const message = { threadId, input, clientUserMessageId: clientId };
    const turnId = pending.steer && this.#root.steerableTurnId;
    if (turnId) {
      pending.place = { at: 'steered', turnId };
      const steered = this.#server.call('turn/steer', { ...message, expectedTurnId: turnId });
      if (await steered.catch(() => false)) return;
    }
    this.#root.expect(clientId, 'message');
    pending.place = { at: 'queued', id: '' };
    pending.place.id = (await this.#server.call('thread/queue/add', message)).queuedSubmission.id;
  }

  async #findUnechoed(): Promise<void> {
    if (!this.#submitted().length) return;
    const queued = await this.#server.list('thread/queue/list', { threadId: this.#root.id });
    const taken = this.#submitted().filter(
      ({ clientId }) => !queued.some((one) => one.clientUserMessageId === clientId),
    );
    if (!taken.length) this.#root.showAsContinuation();
    for (const pending of taken) {
      if (pending.missed && !this.#root.isWorking) this.#returnMessage(pending, pending.missed);
      // The message's turn has started but has no echo yet, because of a compaction or a slow MCP server.
      else if (pending.withdrawn) this.#root.stopIfUnshown();
    }
  }

  #submitted(): PendingMessage[] {
    return [...this.#pending.values()].filter(({ place }) => place.at === 'queued' || place.at === 'called');
  }

  async #unqueue({ place }: PendingMessage): Promise<boolean> {
    if (place.at !== 'queued') return false;
    const params = { threadId: this.#root.id, queuedSubmissionId: place.id };
    const { deleted } = await this.#server.call('thread/queue/delete', params);
    if (!deleted && !this.#closed) void this.advance().catch((error) => this.#log('lost a message', error));
    return deleted;
  }

  #returnMessage({ clientId }: PendingMessage, reason?: string): void {
    if (this.#pending.delete(clientId)) this.#root.returned(clientId, reason);
  }
}
