// The requests that wait for the user. The agent gets exactly one response to each, whatever closes it.
import type { Decided } from '../../protocol/events.ts';
import { type Ask, askedAgain } from '../common/ask.ts';
import type { RequestId } from '../common/json-rpc.ts';
import type { Surroundings } from './frames.ts';

/** The agent's side of one request. */
export interface Caller {
  id: RequestId;
  respond(response: object): void;
}

export interface Waiting extends Ask {
  taskId?: string;
  itemId?: string;
  /** The response when the user gives none. */
  unanswered: object;
  caller: Caller;
}

export class Requests {
  readonly #around: Surroundings;
  readonly #open = new Map<string, Waiting>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  get haveRootWaiting(): boolean {
    return [...this.#open.values()].some(({ taskId }) => !taskId);
  }

  open(waiting: Waiting, request = waiting.request): void {
    const id = this.#around.newId();
    const { taskId, itemId } = waiting;
    this.#open.set(id, waiting);
    this.#around.emit({ type: 'request.opened', request: { ...request, id, taskId, itemId, carriesNote: 'never' } });
  }

  /** The label of what "Always allow" would grant. */
  lastingOption(id: string): string | undefined {
    const request = this.#open.get(id)?.request;
    return request?.kind === 'approval' ? request.always : undefined;
  }

  answer(id: string, answer: Decided): void {
    const waiting = this.#open.get(id);
    if (!waiting) return;
    this.#open.delete(id);
    const reply = waiting.reply(answer);
    if (typeof reply === 'string') this.open(waiting, askedAgain(waiting, reply, answer));
    else waiting.caller.respond(reply);
  }

  withdraw(isGone: (waiting: Waiting) => boolean): void {
    for (const [id, waiting] of this.#open) {
      if (!isGone(waiting)) continue;
      this.#open.delete(id);
      this.#around.emit({ type: 'request.withdrawn', id });
      waiting.caller.respond(waiting.unanswered);
    }
  }
}
