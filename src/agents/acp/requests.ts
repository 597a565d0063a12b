// Tracks the requests that wait for the user. The agent gets exactly one response to each, however it is closed.
import type { Decided } from '../../protocol/events.ts';
import type { RequestId } from '../common/json-rpc.ts';
import { type AgentRequest, withProblem } from '../common/request.ts';
import type { Host } from './frames.ts';

export interface Caller {
  id: RequestId;
  respond(response: object): void;
}

export interface Waiting extends AgentRequest {
  taskId?: string;
  itemId?: string;
  /** The response to send if the request is closed without an answer from the user. */
  unanswered: object;
  caller: Caller;
}

export class Requests {
  readonly #host: Host;
  readonly #open = new Map<string, Waiting>();

  constructor(host: Host) {
    this.#host = host;
  }

  get haveRootWaiting(): boolean {
    return [...this.#open.values()].some(({ taskId }) => !taskId);
  }

  open(waiting: Waiting, request = waiting.request): void {
    const id = this.#host.newId();
    const { taskId, itemId } = waiting;
    this.#open.set(id, waiting);
    this.#host.emit({ type: 'request.opened', request: { ...request, id, taskId, itemId, carriesNote: 'never' } });
  }

  /** Returns the label of the option that "Always allow" would select. */
  lastingOption(id: string): string | undefined {
    const request = this.#open.get(id)?.request;
    return request?.kind === 'approval' ? request.always : undefined;
  }

  answer(id: string, answer: Decided): void {
    const waiting = this.#open.get(id);
    if (!waiting) return;
    this.#open.delete(id);
    const reply = waiting.reply(answer);
    if (typeof reply === 'string') this.open(waiting, withProblem(waiting, reply, answer));
    else waiting.caller.respond(reply);
  }

  withdraw(isGone: (waiting: Waiting) => boolean): void {
    for (const [id, waiting] of this.#open) {
      if (!isGone(waiting)) continue;
      this.#open.delete(id);
      this.#host.emit({ type: 'request.withdrawn', id });
      waiting.caller.respond(waiting.unanswered);
    }
  }
}
