import { LIMITS } from '../../protocol/limits.ts';
import type { ToolFrame, ToolResultFrame } from '../../protocol/link.ts';
import { wellFormed } from '../../protocol/text.ts';
import type { ToolCall, ToolResult } from '../../protocol/tools.ts';
import type { Clock } from '../../system/clock.ts';

/** This is longer than a tool may wait, and shorter than the minute after which MCP clients give up. */
const ANSWER_TIMEOUT_MS = (LIMITS.toolWaitSeconds + 10) * 1000;
const UNANSWERED = { text: "Afterturn's daemon did not answer in time. Try again later.", isError: true };
const TOO_MANY = { text: `You already have ${LIMITS.openToolCalls} open calls. Wait for them.`, isError: true };

/** Keeps each tool call until a daemon answers it, so that an agent does not notice when the daemon restarts. */
export class ToolRelay {
  readonly #clock: Clock;
  readonly #send: (frame: ToolFrame) => void;
  readonly #open = new Map<string, { frame: ToolFrame & { type: 'tool' }; end(result: ToolResult): void }>();

  constructor(clock: Clock, send: (frame: ToolFrame) => void) {
    this.#send = send;
    this.#clock = clock;
  }

  async call(threadId: string, call: ToolCall, cancelled: AbortSignal): Promise<ToolResult> {
    cancelled.throwIfAborted();
    const own = [...this.#open.values()].filter(({ frame }) => frame.threadId === threadId);
    if (own.length >= LIMITS.openToolCalls) return TOO_MANY;
    const abandon = () => {
      if (!this.#open.has(call.id)) return;
      this.#send({ type: 'toolAbandoned', id: call.id });
      this.#open.get(call.id)?.end(UNANSWERED);
    };
    cancelled.addEventListener('abort', abandon);
    const cancelTimer = this.#clock.after(ANSWER_TIMEOUT_MS, abandon);
    const frame = { type: 'tool' as const, threadId, call };
    const result = await new Promise<ToolResult>((end) => {
      this.#open.set(call.id, { frame, end });
      this.#send(frame);
    });
    cancelTimer();
    this.#open.delete(call.id);
    return result;
  }

  answered({ id, result }: ToolResultFrame): void {
    this.#open.get(id)?.end(wellFormed(result));
  }

  resendOpenCalls(): void {
    for (const { frame } of this.#open.values()) this.#send(frame);
  }
}
