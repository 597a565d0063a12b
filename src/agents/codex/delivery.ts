// Gets each message to Codex once. `turn/start` would merge it into a turn that has just begun, so it goes through
// Codex's own queue, and only its echo counts as delivery.
import pLimit from 'p-limit';
import { messageOf } from '../../protocol/errors.ts';
import type { AgentContext } from '../adapter.ts';
import { Refusal } from '../common/json-rpc.ts';
import type { AppServer } from './app-server.ts';
import type { TurnCall } from './slash.ts';
import type { TurnOver } from './translate/output.ts';
import type { RootThread } from './translate/root-thread.ts';
import type { Input } from './wire.ts';

/** An echo takes some 10 ms. Past this, Codex's queue is asked where the message is. */
const ECHO_MS = 250;

interface Outgoing {
  clientId: string;
  input: Input[];
  steer: boolean;
  /** Stands in for the input of a slash command. */
  call?: TurnCall;
}

interface Parcel extends Outgoing {
  place: { at: 'here' } | { at: 'steered'; turnId: string } | { at: 'queued'; id: string } | { at: 'called' };
  withdrawn?: boolean;
  /** Set when a turn that may have been this message's ended with no echo. */
  missed?: string;
}

export class Delivery {
  readonly #server: AppServer;
  readonly #root: RootThread;
  readonly #log: AgentContext['log'];
  readonly #parcels = new Map<string, Parcel>();
  readonly #queue = pLimit(1);
  #audit?: NodeJS.Timeout;
  #closed = false;

  constructor(server: AppServer, root: RootThread, { log }: Pick<AgentContext, 'log'>) {
    this.#server = server;
    this.#root = root;
    this.#log = log;
  }

  send(outgoing: Outgoing): Promise<void> {
    this.#parcels.set(outgoing.clientId, { ...outgoing, place: { at: 'here' } });
    return this.advance();
  }

  echoed(clientId: string): void {
    this.#parcels.delete(clientId);
  }

  withdraw(clientId: string): Promise<void> {
    return this.#inOrder(async () => {
      const parcel = this.#parcels.get(clientId);
      if (!parcel) return;
      parcel.withdrawn = true;
      // A steer cannot be taken back, but the interrupt that follows drops it.
      if (parcel.place.at === 'here' || (await this.#unqueue(parcel))) this.#giveBack(parcel);
    });
  }

  turnOver({ turnId, failure, warning, shown }: TurnOver): Promise<void> {
    const reason = `Codex did not take it up. ${failure?.message ?? warning ?? ''}`.trim();
    if (!shown) for (const parcel of this.#handedOver()) parcel.missed = reason;
    return this.#inOrder(async () => {
      for (const parcel of this.#parcels.values()) {
        if (parcel.place.at !== 'steered' || parcel.place.turnId !== turnId) continue;
        if (parcel.withdrawn || failure) this.#giveBack(parcel, reason);
        else parcel.place = { at: 'here' };
      }
      await this.#handOverAll();
    });
  }

  advance(): Promise<void> {
    return this.#inOrder(() => this.#handOverAll());
  }

  /** What stays in Codex's queue would run when the session is next opened, in any program. */
  async close(): Promise<void> {
    this.#closed = true;
    clearTimeout(this.#audit);
    await this.#queue(() => {});
    await Promise.allSettled([...this.#parcels.values()].map((parcel) => this.#unqueue(parcel)));
  }

  #inOrder(step: () => Promise<void>): Promise<void> {
    return this.#queue(() => (this.#closed ? undefined : step()));
  }

  async #handOverAll(): Promise<void> {
    for (const parcel of this.#parcels.values()) {
      if (parcel.place.at !== 'here') continue;
      await this.#handOver(parcel).catch((error) => {
        if (!(error instanceof Refusal)) throw error;
        this.#giveBack(parcel, `Codex refused it: ${messageOf(error)}`);
      });
    }
    // After an interrupt the queue holds. At any other time it has started the message already, and refuses this.
    const queuedSubmissionId = this.#handedOver().map(({ place }) => place.at === 'queued' && place.id)[0];
    if (queuedSubmissionId && !this.#root.isWorking) {
      await this.#server.call('thread/queue/start', { threadId: this.#root.id, queuedSubmissionId }).catch(() => {});
    }
    clearTimeout(this.#audit);
    if (!this.#handedOver().length || this.#closed) return;
    const audit = () => this.#inOrder(() => this.#findUnechoed()).catch((error) => this.#log('lost a message', error));
    this.#audit = setTimeout(audit, ECHO_MS);
  }

  async #handOver(parcel: Parcel): Promise<void> {
    const { clientId, input, call } = parcel;
    const threadId = this.#root.id;
    if (call) {
      // It would end the running turn.
      if (this.#root.isWorking) return;
      parcel.place = { at: 'called' };
      this.#root.expect(clientId, 'command');
      await this.#server.call(call.method, { threadId, ...call.params });
      return;
    }
    const message = { threadId, input, clientUserMessageId: clientId };
    const turnId = parcel.steer && this.#root.steerableTurnId;
    if (turnId) {
      parcel.place = { at: 'steered', turnId };
      const steered = this.#server.call('turn/steer', { ...message, expectedTurnId: turnId });
      if (await steered.catch(() => false)) return;
    }
    this.#root.expect(clientId, 'message');
    parcel.place = { at: 'queued', id: '' };
    parcel.place.id = (await this.#server.call('thread/queue/add', message)).queuedSubmission.id;
  }

  async #findUnechoed(): Promise<void> {
    if (!this.#handedOver().length) return;
    const queued = await this.#server.list('thread/queue/list', { threadId: this.#root.id });
    const taken = this.#handedOver().filter(
      ({ clientId }) => !queued.some((one) => one.clientUserMessageId === clientId),
    );
    if (!taken.length) this.#root.showAsContinuation();
    for (const parcel of taken) {
      if (parcel.missed && !this.#root.isWorking) this.#giveBack(parcel, parcel.missed);
      // Its turn is held up before the echo, by a compaction or a slow MCP server.
      else if (parcel.withdrawn) this.#root.stopIfUnshown();
    }
  }

  #handedOver(): Parcel[] {
    return [...this.#parcels.values()].filter(({ place }) => place.at === 'queued' || place.at === 'called');
  }

  async #unqueue({ place }: Parcel): Promise<boolean> {
    if (place.at !== 'queued') return false;
    const params = { threadId: this.#root.id, queuedSubmissionId: place.id };
    const { deleted } = await this.#server.call('thread/queue/delete', params);
    if (!deleted && !this.#closed) void this.advance().catch((error) => this.#log('lost a message', error));
    return deleted;
  }

  #giveBack({ clientId }: Parcel, reason?: string): void {
    if (this.#parcels.delete(clientId)) this.#root.returned(clientId, reason);
  }
}
