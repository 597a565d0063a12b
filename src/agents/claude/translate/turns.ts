// A segment runs from `init` to `result`. It becomes a turn once it accepts a message, calls the model or has output.
import type { AgentEvent } from '../../../protocol/events.ts';
import type { Host, InitFrame, LifecycleFrame } from './signals.ts';
import type { Wakes } from './wakes.ts';

export type TurnEnd = Omit<Extract<AgentEvent, { type: 'turn.ended' }>, 'type' | 'id'>;

export class Turns {
  readonly #host: Host;
  readonly #wakes: Wakes;
  /** The messages that no turn has accepted yet, by the uuid under which each was sent. */
  readonly #undelivered = new Map<string, { messageId: string; started: boolean }>();
  #scheduleStarted = false;
  #segmentId?: string;
  #open?: { id: string; explained: boolean };

  constructor(host: Host, wakes: Wakes) {
    this.#host = host;
    this.#wakes = wakes;
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  get busy(): boolean {
    return this.isOpen || this.#segmentId !== undefined || this.#undelivered.size > 0;
  }

  uuidOf(messageId: string): string | undefined {
    return [...this.#undelivered].find(([, message]) => message.messageId === messageId)?.[0];
  }

  sent(uuid: string, messageId: string): void {
    this.#undelivered.set(uuid, { messageId, started: false });
    this.#wakes.messageSent();
  }

  lifecycle({ command_uuid: uuid, state, wakeup_source }: LifecycleFrame): void {
    if (wakeup_source) this.#scheduleStarted = state === 'started';
    const message = this.#undelivered.get(uuid);
    if (!message || state === 'queued') return;
    if (state !== 'started') {
      this.#undelivered.delete(uuid);
      this.#host.emit({ type: 'message.returned', id: message.messageId });
      return;
    }
    // A message that starts a turn waits for `init`, because an interrupt cannot reach the turn before then.
    message.started = true;
    if (this.#open) for (const id of this.#takeStarted()) this.#host.emit({ type: 'message.delivered', id });
    else this.show();
  }

  init(frame: InitFrame): void {
    this.#segmentId = frame.uuid;
    for (const uuid of frame.user_message_uuids ?? []) {
      const message = this.#undelivered.get(uuid);
      if (message) message.started = true;
    }
    this.showStarted(frame.uuid);
  }

  /**
   * Opens the turn of a started message even before `init`, which /compact and subagent skills send only at the end.
   */
  showStarted(frameId: string): void {
    if (![...this.#undelivered.values()].some(({ started }) => started)) return;
    this.#segmentId ??= frameId;
    this.show();
  }

  /** Like `showStarted`, but also opens the turn if a schedule's prompt started the skill. */
  showStartedSkill(frameId: string): void {
    if (this.#scheduleStarted) this.#segmentId ??= frameId;
    this.showStarted(frameId);
    this.show();
  }

  /** Opens the turn of the current segment, if there is a segment. Returns whether a turn is open. */
  show(): boolean {
    const id = this.#segmentId;
    if (this.#open || id === undefined) return this.isOpen;
    const messageIds = this.#takeStarted();
    const cause = this.#wakes.takeCause();
    const byUser = messageIds.length > 0;
    this.#open = { id, explained: byUser || cause !== undefined };
    this.#host.emit({ type: 'turn.started', id, messageIds, cause: byUser ? undefined : cause });
    this.#wakes.turnStarted(byUser);
    return true;
  }

  /** Reports a cause that became known only after the turn started. */
  explain(): void {
    if (!this.#open) return;
    const cause = this.#wakes.takeCause();
    if (!cause || this.#open.explained) return;
    this.#open.explained = true;
    this.#host.emit({ type: 'turn.cause', id: this.#open.id, cause });
  }

  endSegment(outcome: () => TurnEnd): void {
    if (this.#open) this.#host.emit({ type: 'turn.ended', id: this.#open.id, ...outcome() });
    else this.#wakes.endedWithoutTurn();
    this.#open = undefined;
    this.#segmentId = undefined;
    this.#scheduleStarted = false;
  }

  #takeStarted(): string[] {
    const started = [...this.#undelivered].filter(([, message]) => message.started);
    for (const [uuid] of started) this.#undelivered.delete(uuid);
    return started.map(([, message]) => message.messageId);
  }
}
