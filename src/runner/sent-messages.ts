import type { Connection } from '../agents/adapter.ts';
import { type AgentEvent, isSlashCommand, type OutgoingMessage } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import { firstChars } from '../protocol/text.ts';
import { isWake } from '../protocol/wake-id.ts';

type TurnEnd = Extract<AgentEvent, { type: 'turn.ended' }>;

/** Tracks each sent message until its turn ends, to detect an agent that ignored the message. */
export class SentMessages {
  /** Maps each message that the agent has not yet accepted or returned to whether it needs a reply. */
  readonly #pending = new Map<string, boolean>();
  readonly #openRequests = new Set<string>();
  /** The id of the open turn, while that turn needs a reply and has produced none. */
  #silentTurnId?: string;
  /** The latest warning since a message was sent. It may explain a missing reply. */
  #warning?: string;
  /** True while the agent reports an activity such as compaction, which can take very long with a slow model. */
  #hasActivity = false;

  /** Whether a message is pending while the agent is neither waiting for the user nor known to be busy. */
  get areWaitingForAgent(): boolean {
    return this.#pending.size > 0 && this.#openRequests.size === 0 && !this.#hasActivity;
  }

  /** A slash command needs no reply, because it can do all of its work without output. */
  sent({ id, text }: OutgoingMessage, to: Connection): void {
    const isPrompt = !isSlashCommand(text) || to.isPrompt?.(text) === true;
    this.#pending.set(id, isPrompt && !isWake(id));
    this.#warning = undefined;
  }

  answered(requestId: string): void {
    this.#openRequests.delete(requestId);
  }

  /** Returns the event unchanged, except that a turn which completes without a needed reply is marked as failed. */
  follow(event: AgentEvent): AgentEvent {
    switch (event.type) {
      case 'turn.started':
        if (event.messageIds.some((id) => this.#pending.get(id))) this.#silentTurnId = event.id;
        for (const id of event.messageIds) this.#pending.delete(id);
        break;
      case 'message.delivered':
      case 'message.returned':
        this.#pending.delete(event.id);
        break;
      // After these events the absence of a reply proves nothing, so the turn is no longer checked.
      case 'turn.disowned':
      case 'skipped':
        this.#silentTurnId = undefined;
        break;
      case 'item.added':
        if (event.item.taskId || event.item.kind === 'user') break;
        if (event.item.kind !== 'notice') this.#silentTurnId = undefined;
        else if (event.item.level !== 'info') this.#warning = firstChars(event.item.text, LIMITS.labelChars);
        break;
      case 'task.started':
        if (!event.task.parentId) this.#silentTurnId = undefined;
        break;
      case 'activity':
        this.#hasActivity = event.activity !== undefined;
        break;
      case 'request.opened':
        this.#openRequests.add(event.request.id);
        break;
      case 'request.withdrawn':
        this.#openRequests.delete(event.id);
        break;
      case 'turn.ended':
        this.#openRequests.clear();
        this.#hasActivity = false;
        return this.#failIfSilent(event);
      default:
        break;
    }
    return event;
  }

  #failIfSilent(end: TurnEnd): TurnEnd {
    if (this.#silentTurnId !== end.id) return end;
    this.#silentTurnId = undefined;
    if (end.status !== 'completed') return end;
    const message = this.#warning
      ? `The agent ended its turn with no reply, after this warning: ${this.#warning}`
      : "The agent ended its turn with no reply. One of its hooks may have blocked the message, or the model's answer was empty. Check its hooks, or send again.";
    return { ...end, status: 'failed', failure: { code: 'agent_error', message } };
  }
}
