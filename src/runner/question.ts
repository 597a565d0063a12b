// Puts one side question to a throwaway run of an agent, and collects the answer. No event of it reaches a thread.
import { randomUUID } from 'node:crypto';
import type { AgentEvent } from '../protocol/events.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { Question, QuestionResult } from '../protocol/link.ts';
import type { Failure, Usage } from '../protocol/records.ts';
import { firstChars } from '../protocol/text.ts';
import type { Clock } from '../system/clock.ts';
import type { AgentRun } from './agent-run.ts';

const failed = (message: string): Failure => ({ code: 'agent_error', message });
const WANTED_TOOL = failed('The agent tried to use a tool instead of answering. Ask again, or send it a message.');
const TIMED_OUT = failed(`The agent did not answer within ${LIMITS.questionMs / 60_000} minutes. Try again.`);
const EMPTY = failed('The agent gave no answer. Try again.');

export class QuestionRun {
  /** Resolves once the agent's processes and its temporary session are gone. */
  readonly result: Promise<QuestionResult>;
  readonly #run: AgentRun;
  readonly #clock: Clock;
  readonly #messageId = randomUUID();
  readonly #texts = new Map<string, string>();
  #openTurnId?: string;
  /** The turn that has the question. A resumed agent may start another by itself. */
  #turnId?: string;
  #model?: string;
  /** The usage of single model calls, which counts if the turn's end reports no total. */
  readonly #calls: Usage[] = [];
  #totals?: Usage[];
  #outcome?: Pick<QuestionResult, 'text' | 'failure'>;

  constructor({ text, handOver }: Question, clock: Clock, start: (emit: (event: AgentEvent) => void) => AgentRun) {
    this.#clock = clock;
    let resolve: (result: QuestionResult) => void;
    this.result = new Promise((given) => {
      resolve = given;
    });
    const cancelTimeout = clock.after(LIMITS.questionMs, () => this.#end({ failure: TIMED_OUT }));
    this.#run = start((event) => {
      if (event.type !== 'exited') return this.#read(event);
      cancelTimeout();
      const usage = (this.#totals ?? this.#calls).map((part) => ({ ...part, model: part.model ?? this.#model }));
      resolve({ ...(this.#outcome ?? { failure: event.failure ?? EMPTY }), usage });
    });
    this.#run.execute({
      type: 'send',
      message: { id: this.#messageId, text, attachments: [], steer: false },
      handOver,
    });
  }

  cancel(): void {
    this.#end({ failure: failed('The question was cancelled.') });
  }

  #read(event: AgentEvent): void {
    switch (event.type) {
      case 'settings.resolved':
        this.#model = event.settings.model;
        return;
      case 'used':
        return void this.#calls.push(event.usage);
      case 'message.delivered':
        this.#turnId = this.#openTurnId;
        return;
      case 'turn.started':
        this.#openTurnId = event.id;
        if (event.messageIds.includes(this.#messageId)) this.#turnId = event.id;
        return;
      case 'item.added':
        if (event.item.kind === 'text' && this.#turnId) this.#setText(event.item.id, event.item.text);
        if (event.item.kind === 'tool') this.#end({ failure: WANTED_TOOL });
        return;
      case 'item.appended':
        if (this.#texts.has(event.id)) this.#setText(event.id, this.#texts.get(event.id) + event.text);
        return;
      case 'item.updated':
        if (this.#texts.has(event.id) && 'text' in event.patch && event.patch.text !== undefined)
          this.#setText(event.id, event.patch.text);
        return;
      case 'item.dropped':
        return void this.#texts.delete(event.id);
      case 'request.opened':
        return this.#end({ failure: WANTED_TOOL });
      case 'message.returned':
        return this.#end({ failure: event.reason ? failed(event.reason) : EMPTY });
      case 'turn.ended':
        return this.#turnEnded(event);
      default:
        return;
    }
  }

  #setText(id: string, text: string): void {
    this.#texts.set(id, firstChars(text, LIMITS.answerChars));
  }

  #turnEnded({ id, status, failure, usage, byModel }: Extract<AgentEvent, { type: 'turn.ended' }>): void {
    if (usage) this.#totals = [...(this.#totals ?? []), ...(byModel ?? [usage])];
    if (id !== this.#turnId) return;
    const text = firstChars([...this.#texts.values()].join('\n\n').trim(), LIMITS.answerChars);
    this.#end(status === 'completed' && text ? { text } : { failure: failure ?? EMPTY });
  }

  #end(outcome: Pick<QuestionResult, 'text' | 'failure'>): void {
    if (this.#outcome) return;
    this.#outcome = outcome;
    // The end is deferred, because the adapter may be in the middle of reporting an event.
    this.#clock.after(0, () => void this.#run.end({ force: false }));
  }
}
