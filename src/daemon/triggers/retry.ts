// Nobody is there to repeat an input that the host makes, so it tries again by itself, as after a full disk.
import { backoff } from '../../protocol/backoff.ts';
import { hasCode } from '../../protocol/errors.ts';
import type { GatedInput } from '../../thread/admission.ts';
import type { Core } from '../core/feature.ts';

const FIRST_RETRY_MS = 1000;
const MAX_RETRY_MS = 5 * 60_000;

export type SubmitParts = Pick<Core, 'clock' | 'log'> & { gate: Pick<Core['gate'], 'submit'> };

/** How long to wait after `failures` failed tries. */
export const retryMs = (failures: number) => backoff(failures, FIRST_RETRY_MS, MAX_RETRY_MS);

/** Tries until the thread has taken the input, is deleted, or `signal` aborts. It never rejects. */
export async function submitWithRetries(parts: SubmitParts, threadId: string, input: GatedInput, signal: AbortSignal) {
  const { gate, clock, log } = parts;
  for (let failures = 0; !signal.aborted; failures++) {
    try {
      return await gate.submit(threadId, input);
    } catch (error) {
      if (hasCode(error, 'not_found')) return;
      log(`thread ${threadId} refused the input ${input.type}; trying again`, error);
      await new Promise<void>((resolve) => clock.after(retryMs(failures), resolve));
    }
  }
}
