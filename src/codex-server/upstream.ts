// One client's connection to the upstream server: Codex's own app-server, which gets every call that we do not handle.
import { homedir } from 'node:os';
import path from 'node:path';
import { type Frame, RpcError, type Transport, type TransportListener } from './frames.ts';

export const codexHome = () => path.resolve(process.env.CODEX_HOME || path.join(homedir(), '.codex'));

/** This prefix distinguishes our own calls from the client's, which are passed on with their ids unchanged. */
const CALL_PREFIX = 'afterturn-call-';

export type UpstreamOpener = (listener: TransportListener) => Transport;

export class Upstream {
  readonly #transport: Transport;
  readonly #calls = new Map<unknown, (answer: Frame) => void>();
  #lastId = 0;

  /** `relay` gets each frame that is meant for the client. */
  constructor(open: UpstreamOpener, relay: (frame: Frame, text: string) => void, closed: () => void) {
    this.#transport = open({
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
    this.#transport.send(text);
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
    this.#transport.close();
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
