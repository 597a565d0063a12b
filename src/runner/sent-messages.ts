import type { Connection } from '../agents/adapter.ts';
import { type AgentEvent, isSlashCommand, type OutgoingMessage } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import { firstChars } from '../protocol/text.ts';
import { isWake } from '../protocol/wake-id.ts';

type TurnEnd = Extract<AgentEvent, { type: 'turn.ended' }>;

/** Follows each message into its turn, to tell when an agent has done nothing about it. */
export class SentMessages {
  /** Those that the agent has yet to take up or return, each with whether it calls for a reply. */
  readonly #pending = new Map<string, boolean>();
  readonly #openRequests = new Set<string>();
  /** The open turn, for as long as it owes a reply. */
  #silentTurnId?: string;
  /** The last since a message was sent, which may say why no reply comes. */
  #warning?: string;
  /** Such as a compaction, which a slow model can take very long over. */
  #hasActivity = false;

  /** The agent has a message to take up, and is neither waiting for the user nor known to be busy. */
  get awaitAgent(): boolean {
    return this.#pending.size > 0 && this.#openRequests.size === 0 && !this.#hasActivity;
  }

  /** A slash command can do all of its work with no output. */
  sent({ id, text }: OutgoingMessage, to: Connection): void {
    const isPrompt = !isSlashCommand(text) || to.isPrompt?.(text) === true;
    this.#pending.set(id, isPrompt && !isWake(id));
    this.#warning = undefined;
  }

  answered(requestId: string): void {
    this.#openRequests.delete(requestId);
  }

  /** Gives the event back, except that a turn which completes with nothing done becomes one that failed. */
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
      // The agent may answer that message within its own work.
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
        return this.#judge(event);
      default:
        break;
    }
    return event;
  }

  #judge(end: TurnEnd): TurnEnd {
    if (this.#silentTurnId !== end.id) return end;
    this.#silentTurnId = undefined;
    if (end.status !== 'completed') return end;
    const message = this.#warning
      ? `The agent ended its turn with no reply, after this warning: ${this.#warning}`
      : "The agent ended its turn with no reply. One of its hooks may have blocked the message, or the model's answer was empty. Check its hooks, or send again.";
    return { ...end, status: 'failed', failure: { code: 'agent_error', message } };
  }
}
