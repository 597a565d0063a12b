import type { Activity, Failure } from '../../../protocol/records.ts';
import { modelFailure, withoutEnvelope } from '../../common/model-failure.ts';
import type { RateLimits, TurnError } from '../wire.ts';

export const SIGN_IN = 'Run `codex login` in a terminal, then send again.';

/** The HTTP statuses of the errors that Codex reports only by name. */
const STATUSES: Record<string, number> = {
  unauthorized: 401,
  modelNotFound: 404,
  rateLimitExceeded: 429,
  usageLimitExceeded: 429,
  sessionBudgetExceeded: 429,
  apiKeySpendLimitExceeded: 402,
  projectSpendLimitExceeded: 402,
  organizationSpendLimitExceeded: 402,
};

export function failureOf(error: TurnError | null, resetsAt?: number): Failure {
  const info = error?.codexErrorInfo ?? 'other';
  const status = typeof info === 'string' ? STATUSES[info] : (Object.values(info)[0]?.httpStatusCode ?? undefined);
  const said = [error?.message, error?.additionalDetails].flatMap((text) => (text ? withoutEnvelope(text) : []));
  const message = said.join(': ') || 'Codex gave no reason';
  if (info === 'contextWindowExceeded')
    return { code: 'agent_error', message: `${message} Send /compact to free some context.` };
  const failure = modelFailure({ status, message }, `${SIGN_IN} With a provider of your own, check its key.`);
  return failure.code === 'usage_limit' ? { ...failure, resetsAt } : failure;
}

export function retryOf({ message, additionalDetails }: TurnError): Extract<Activity, { kind: 'retrying' }> {
  const [attempt, maxAttempts] =
    message
      .match(/(\d+)\/(\d+)/)
      ?.slice(1)
      .map(Number) ?? [];
  return { kind: 'retrying', reason: withoutEnvelope(additionalDetails || message), attempt, maxAttempts };
}

/** Returns the time at which the last of the exhausted limits resets. */
export function resetOf({ primary, secondary }: RateLimits): number | undefined {
  const times = [primary, secondary].map((window) => (window && window.usedPercent >= 100 && window.resetsAt) || 0);
  return Math.max(...times) * 1000 || undefined;
}
