import { setTimeout as sleep } from 'node:timers/promises';
import type { Client } from '../client/client.ts';
import { findDaemon } from '../client/local.ts';
import { hasCode } from '../protocol/errors.ts';

export const RECONNECT_MS = 30_000;
const RETRY_MS = 100;

/** Returns a client of the daemon, and starts the daemon if it is not running. */
export async function daemon(): Promise<Client> {
  return (await findDaemon()) ?? (await import('./lifecycle.ts')).startDaemon();
}

/** Wraps `client.call` in `withRetries`. Use it only for calls that are safe to repeat. */
export function retryingCall(client: Client): Client['call'] {
  return (...args) => withRetries(() => client.call(...args));
}

/** Retries a call while the daemon is unreachable, as during a restart. The call must be safe to repeat. */
export async function withRetries<Result>(call: () => Promise<Result>, timeoutMs = RECONNECT_MS): Promise<Result> {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(RETRY_MS)) {
    try {
      return await call();
    } catch (error) {
      if (!hasCode(error, 'daemon_unavailable') || Date.now() > deadline) throw error;
    }
  }
}
