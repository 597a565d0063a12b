// One client's connection to Codex's own app-server, which gets every call that is not ours.
import { homedir } from 'node:os';
import path from 'node:path';
import { type Frame, type Line, type LineListener, RpcError } from './frames.ts';

export const codexHome = () => path.resolve(process.env.CODEX_HOME || path.join(homedir(), '.codex'));

/** Sets the door's own calls apart from the client's, which keep their ids. */
const CALL_PREFIX = 'afterturn-call-';

export type StockOpener = (listener: LineListener) => Line;

export class Stock {
  readonly #line: Line;
  readonly #calls = new Map<unknown, (answer: Frame) => void>();
  #lastId = 0;

  /** `relay` gets each frame that is meant for the client. */
  constructor(open: StockOpener, relay: (frame: Frame, text: string) => void, closed: () => void) {
    this.#line = open({
      text: (text) => {
        const frame = frameIn(text);
        if (!frame) return;
        const settle = frame.method === undefined && this.#calls.get(frame.id);
        if (settle) settle(frame);
        else relay(frame, text);
      },
      closed,
    });
  }

  pass(text: string): void {
    this.#line.send(text);
  }

  call<Result = unknown>(method: string, params: object): Promise<Result> {
    const id = CALL_PREFIX + ++this.#lastId;
    return new Promise((resolve, reject) => {
      this.#calls.set(id, ({ result, error }) => {
        this.#calls.delete(id);
        if (error) reject(new RpcError(error.message, error.code));
        else resolve(result as Result);
      });
      this.pass(JSON.stringify({ id, method, params }));
    });
  }

  close(): void {
    this.#line.close();
  }
}

export function frameIn(text: string): Frame | undefined {
  try {
    const frame = JSON.parse(text);
    return frame && typeof frame === 'object' && !Array.isArray(frame) ? frame : undefined;
  } catch {
    return undefined;
  }
}
