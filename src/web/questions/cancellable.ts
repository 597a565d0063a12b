import { client } from '../connection/daemon.ts';
import { QUIETLY } from '../connection/page-client.ts';
import { withTrust } from '../trust/trust.tsx';

/** Makes a call that asks the agent. Aborting `signal` cancels it in the daemon, so that it stops costing money. */
export function cancellable<Result>(threadId: string, signal: AbortSignal, call: (id: string) => Promise<Result>) {
  return withTrust({ threadId }, async () => {
    signal.throwIfAborted();
    // `crypto.randomUUID` is missing on plain HTTP.
    const questionId = crypto.getRandomValues(new Uint32Array(4)).join('-');
    const cancel = () =>
      void client.call('cancelQuestion', { threadId, questionId }, undefined, QUIETLY).catch(() => {});
    signal.addEventListener('abort', cancel);
    return call(questionId).finally(() => signal.removeEventListener('abort', cancel));
  });
}
