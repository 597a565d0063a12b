import type { Failure } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import { tryOr } from '../../system/try-or.ts';
import { fields, string } from './fields.ts';

const MAX_CHARS = 2000;

/** Turns a model provider's error into a failure, with advice that depends on the HTTP status. */
export function modelFailure({ status, message }: { status?: number; message: string }, signIn: string): Failure {
  const cause = firstChars(message, MAX_CHARS).replace(/[.\s]*$/, '.');
  if (status === 401) return { code: 'signed_out', message: `${cause} ${signIn}` };
  if (status === 404) return { code: 'unknown_model', message: `${cause} Check the model's name, or choose another.` };
  if (status === 402 || status === 429)
    return { code: 'usage_limit', message: `${cause} Wait for the limit to reset, or choose another model.` };
  return { code: 'agent_error', message: `${cause} Send a message to try again.` };
}

/** Extracts the message from an API's JSON error body, which some agents pass on whole. */
export function withoutEnvelope(reason: string): string {
  return tryOr(() => string(fields(JSON.parse(reason).error).message) ?? reason, reason);
}
