import { createHmac } from 'node:crypto';

/** Afterturn's own clients send this instead of the permanent token. It is valid only until that daemon exits. */
export function runToken(token: string, runId: string): string {
  return createHmac('sha256', token).update(runId).digest('base64url');
}
