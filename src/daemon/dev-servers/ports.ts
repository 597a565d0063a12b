import pLimit from 'p-limit';
import type { Core } from '../core/feature.ts';
import type { Terminals } from '../terminals/terminals.ts';
import type { Findings, Survey } from './survey.ts';

type Parts = Pick<Core, 'engine'> & { terminals: Terminals };

/** Answers which ports the threads' processes listen on. Every answer comes from a reading that began after the question. */
export class Ports {
  readonly #parts: Parts;
  readonly #queue = pLimit(1);
  #survey?: Survey;
  #next?: Promise<Findings>;
  #withSandboxes = false;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The loopback address at which `port` reaches one of this thread's own processes, if there is one. */
  async addressOf(threadId: string, port: number): Promise<string | undefined> {
    return (await this.find()).addressOf(threadId, port);
  }

  /** Looking into sandboxes that have their own network costs a listing of all processes. */
  find(withSandboxes = false): Promise<Findings> {
    this.#withSandboxes ||= withSandboxes;
    this.#next ??= this.#queue(async () => {
      this.#survey ??= new (await import('./survey.ts')).Survey(this.#parts);
      const wanted = this.#withSandboxes;
      this.#next = undefined;
      this.#withSandboxes = false;
      return this.#survey.take(wanted);
    });
    return this.#next;
  }
}
