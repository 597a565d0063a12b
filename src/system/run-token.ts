import { createHmac } from 'node:crypto';

/** What Afterturn's own clients send in place of the lasting token. It is worth nothing once that daemon has ended. */
export function runToken(token: string, runId: string): string {
  return createHmac('sha256', token).update(runId).digest('base64url');
}
