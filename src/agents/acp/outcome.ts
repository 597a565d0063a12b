// Converts the result of an ACP turn or call to a status, a failure and usage.

import type { Failure, Usage } from '../../protocol/records.ts';
import { firstChars } from '../../protocol/text.ts';
import { AgentFailure } from '../adapter.ts';
import { type Fields, fields, number, string } from '../common/fields.ts';
import { modelFailure, withoutEnvelope } from '../common/model-failure.ts';
import type { Host } from './frames.ts';

export const CANCELLED = -32800;
/** Maps ACP's error codes for a missing sign-in and an exhausted quota to the equivalent HTTP statuses. */
const STATUS = new Map<unknown, number>([
  [-32000, 401],
  [-32003, 429],
]);

export interface Outcome {
  status: 'completed' | 'cancelled' | 'failed';
  failure?: Failure;
}

type Agent = Pick<Host, 'label' | 'signIn'>;

const CUT_SHORT = new Map([
  ['max_tokens', 'reached its token limit. Ask it to go on, or start a new thread if its context is full'],
  ['max_turn_requests', 'reached its limit of model calls in one turn. Ask it to go on'],
  ['refusal', 'declined to go on. Reword the request, or choose another model'],
]);

/** Reads the outcome from the answer to a prompt, or from an idle state. */
export function outcomeOf({ stopReason, error }: Fields, agent: Agent): Outcome {
  if (stopReason === 'cancelled' || fields(error).code === CANCELLED) return { status: 'cancelled' };
  if (stopReason === 'error') return { status: 'failed', failure: failureOf(error, agent) };
  const why = CUT_SHORT.get(string(stopReason) ?? '');
  if (!why) return { status: 'completed' };
  return { status: 'failed', failure: { code: 'agent_error', message: `${agent.label} ${why}.` } };
}

/** Converts a JSON-RPC error. Gemini CLI uses the model API's HTTP status as the error code. */
export function failureOf(error: unknown, { label, signIn }: Agent): Failure {
  if (error instanceof AgentFailure) return error.failure;
  const code = number(fields(error).code);
  return modelFailure({ status: STATUS.get(code) ?? code, message: `${label}: ${reasonIn(error)}` }, signIn);
}

/** Includes `data`, because the ACP SDKs put an exception's text there, under the message "Internal error". */
export function reasonIn(error: unknown): string {
  const { message, data } = fields(error);
  const { details, message: inner } = fields(data);
  const parts = [withoutEnvelope(string(message) ?? ''), string(data) ?? string(details) ?? string(inner)];
  return (
    firstChars([...new Set(parts)].filter(Boolean).join(': ').trim().replace(/\.$/, ''), 2000) || 'no reason given'
  );
}

export function usageOf(given: unknown, costUsd?: number): Usage | undefined {
  if (!given && costUsd === undefined) return undefined;
  // A missing count means zero, but a count sent as a string must not be read as zero, so the usage is unknown.
  if (Object.values(fields(given)).some((value) => typeof value === 'string' && /^\d+$/.test(value))) return undefined;
  const count = (name: string) => number(fields(given)[name]) ?? 0;
  const [input, outputTokens, cacheReadTokens] = [
    count('inputTokens'),
    count('outputTokens'),
    count('cachedReadTokens'),
  ];
  // The total shows whether the agent includes cached tokens in its input count.
  const inputTokens = count('totalTokens') === input + outputTokens ? Math.max(0, input - cacheReadTokens) : input;
  return { inputTokens, outputTokens, cacheReadTokens, cacheWriteTokens: count('cachedWriteTokens'), costUsd };
}
