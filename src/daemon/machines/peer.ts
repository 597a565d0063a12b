// One other machine. Its link reconnects automatically.
import { backoff } from '../../protocol/backoff.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import type { Machine, MachineAccess } from '../../protocol/remote.ts';
import type { Greeting } from '../../system/bridge-stream.ts';
import type { Link } from './link.ts';
import type { Mirror, MirrorListener } from './mirror.ts';

const FIRST_RETRY_MS = 250;
const MAX_RETRY_MS = 15_000;
const NEEDS_USER_RETRY_MS = 10 * 60_000;
/** After a link has lasted this long, the retry delay starts again from its shortest value. */
const STEADY_MS = 10_000;

export interface PeerEvents extends MirrorListener {
  /** Throws to refuse the daemon that answered. */
  greeted(greeting: Greeting): void;
  stateChanged(): void;
}

export class Peer {
  readonly name: string;
  readonly reach: MachineAccess;
  greeting?: Greeting;
  readonly #events: PeerEvents;
  #state: Machine['state'] = 'connecting';
  #problem?: string;
  #link?: Link;
  #mirror?: Mirror;
  #attempt?: Promise<void>;
  #retry?: NodeJS.Timeout;
  #failures = 0;
  #closed = false;

  constructor(name: string, reach: MachineAccess, events: PeerEvents) {
    this.name = name;
    this.reach = reach;
    this.#events = events;
  }

  get info(): Machine {
    return { name: this.name, ...this.reach, state: this.#state, problem: this.#problem };
  }

  /** Connects now, unless there is a link. Resolves when the attempt has succeeded or failed. */
  connect(): Promise<void> {
    clearTimeout(this.#retry);
    this.#attempt ??= new Promise((settled) => void this.#live(settled));
    return this.#attempt;
  }

  /** A running attempt may have begun before the user fixed the problem, so one more attempt follows it. */
  async reconnect(): Promise<void> {
    await this.#attempt;
    await this.connect();
  }

  /** Waits only for the first connection attempt. If the machine is known to be unreachable, this throws at once. */
  async link(): Promise<Link> {
    if (this.#state === 'connecting') await this.connect();
    if (this.#link && this.#state === 'connected') return this.#link;
    throw this.unreachable();
  }

  unreachable(): AfterturnError {
    const problem = this.#problem ?? 'The connection was lost.';
    return new AfterturnError('daemon_unavailable', `The machine ${this.name} is unreachable. ${problem}`);
  }

  async upToDate(): Promise<void> {
    if (this.#state === 'connected') await this.#mirror?.upToDate();
  }

  close(): void {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.#link?.close();
  }

  async #live(settled: () => void): Promise<void> {
    const fault = await this.#serve(settled).catch((error: Error) => error);
    this.#link?.close();
    this.#link = this.#mirror = this.#attempt = this.greeting = undefined;
    const isNewProblem = this.#problem !== messageOf(fault);
    this.#state = 'unreachable';
    this.#problem = messageOf(fault);
    if (isNewProblem && !this.#closed) this.#events.stateChanged();
    settled();
    if (this.#closed) return;
    const needsUser = 'needsUser' in fault && fault.needsUser;
    const waitMs = backoff(this.#failures++, FIRST_RETRY_MS, MAX_RETRY_MS);
    this.#retry = setTimeout(() => this.connect(), needsUser ? NEEDS_USER_RETRY_MS : waitMs);
  }

  /** Opens one link, and resolves with the reason when that link ends. */
  async #serve(connected: () => void): Promise<Error> {
    const [{ Link }, { Mirror }] = await Promise.all([import('./link.ts'), import('./mirror.ts')]);
    if (this.#closed) return new Error('It was removed.');
    const link = new Link(this.name, this.reach);
    this.#link = link;
    const greeting = await link.opened;
    this.#events.greeted(greeting);
    this.greeting = greeting;
    // Frames that arrive after the link has ended must not change the mirror.
    const whileLinked =
      <Value>(take: (value: Value) => void) =>
      (value: Value) =>
        this.#link === link && !this.#closed && take(value);
    this.#mirror = new Mirror(link, {
      put: whileLinked(this.#events.put),
      changed: whileLinked(this.#events.changed),
      deleted: whileLinked(this.#events.deleted),
      notified: whileLinked(this.#events.notified),
      rescheduled: whileLinked(this.#events.rescheduled),
      reconfigured: whileLinked<void>(this.#events.reconfigured),
      completed: whileLinked((ids) => {
        this.#events.completed(ids);
        this.#state = 'connected';
        this.#problem = undefined;
        this.#events.stateChanged();
        connected();
      }),
    });
    const since = Date.now();
    const fault = await link.closed;
    if (Date.now() - since > STEADY_MS) this.#failures = 0;
    return fault;
  }
}
