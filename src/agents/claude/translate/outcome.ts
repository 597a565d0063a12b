// Tracks the open turn's retries, limits, failures and usage, and decides how the turn ended.

import type { ModelUsage, SDKAssistantMessageError } from '@anthropic-ai/claude-agent-sdk';
import type { Failure, Usage } from '../../../protocol/records.ts';
import { string } from '../../common/fields.ts';
import { keychainAdvice } from '../../common/keychain.ts';
import { extraUsageOf, planLimitsOf } from './plan-limits.ts';
import type { FrameOf, Host, ResultFrame, SystemFrame } from './signals.ts';
import type { TurnEnd } from './turns.ts';

/** The first 401 may be an expired token, which Claude renews. Its other nine retries would take minutes. */
const MAX_SIGN_IN_ATTEMPTS = 2;

type ErrorKind = SDKAssistantMessageError | 'context_full';
/** A failure code and the user's next step. If no step is given, the advice is to sign in. */
type Advice = [code: Failure['code'], next?: string];

const ADVICE = new Map<ErrorKind | undefined, Advice>([
  ['authentication_failed', ['signed_out']],
  ['oauth_org_not_allowed', ['signed_out']],
  ['cloud_credential_error', ['signed_out', "Renew your cloud provider's credentials, then send again."]],
  ['model_not_found', ['unknown_model', 'Choose another model for this thread, then send again.']],
  ['rate_limit', ['usage_limit', 'Send again when the limit has reset.']],
  ['billing_error', ['usage_limit', "Check your account's plan or credit, then send again."]],
  ['account_on_hold', ['agent_error', 'Check your Claude account, then send again.']],
  ['verification_required', ['agent_error', 'Check your Claude account, then send again.']],
  ['context_full', ['agent_error', 'Send /compact or /clear, or start a new thread.']],
]);
const DEFAULT_ADVICE: Advice = ['agent_error', 'Send a message to try again.'];

export class Outcome {
  readonly #host: Host;
  #error?: SDKAssistantMessageError;
  #gaveUp?: Failure;
  #resetsAt?: number;
  /** Usage that is not reported yet. A segment with no turn can carry a subagent's usage, which the next turn gets. */
  #spent: [model: string, usage: ModelUsage][] = [];
  interrupted = false;
  /** The message of the hook that ended the turn, if one did. */
  haltedBy?: string;
  model?: string;

  constructor(host: Host) {
    this.#host = host;
  }

  retrying(frame: SystemFrame<'api_retry'>): void {
    const { attempt, error, error_status: status, usage_limit: limit } = frame;
    if (error === 'authentication_failed' && attempt >= MAX_SIGN_IN_ATTEMPTS && !this.#gaveUp) {
      this.#gaveUp = this.#failure(error, `The API refused Claude's sign-in or key (HTTP ${status}).`);
      this.#host.abortTurn();
    }
    const retryAt = Math.round(this.#host.now() + frame.retry_delay_ms);
    const reason = retryReason(frame);
    const activity = limit
      ? ({ kind: 'rate_limited', reason, resetsAt: limit.resets_at * 1000 } as const)
      : ({ kind: 'retrying', reason, attempt, maxAttempts: frame.max_retries, retryAt } as const);
    this.#host.emit({ type: 'activity', activity });
  }

  /** Handles news of a subscription's limits. Work continues past a limit while paid extra usage covers it. */
  limited({ rate_limit_info: info }: FrameOf<'rate_limit_event'>, turnIsOpen: boolean): void {
    const limits = planLimitsOf(info);
    const extraUsage = extraUsageOf(info);
    if (limits.length || extraUsage) this.#host.emit({ type: 'limits', limits, extraUsage });
    const blocked = info.status === 'rejected' && !info.isUsingOverage;
    const resetsAt = blocked && info.resetsAt ? info.resetsAt * 1000 : undefined;
    this.#resetsAt = resetsAt;
    if (!blocked || !turnIsOpen) return;
    this.#host.emit({ type: 'activity', activity: { kind: 'rate_limited', reason: LIMIT_REACHED, resetsAt } });
  }

  errored(error: SDKAssistantMessageError): void {
    this.#error = error;
  }

  /** Collects the usage since the last result. `total_cost_usd` would count calls again after a resume or a fork. */
  spend(frame: ResultFrame): void {
    this.#spent.push(...Object.entries(frame.model_usage_since_last_result ?? {}).filter(([, part]) => part));
  }

  end(frame: ResultFrame): TurnEnd {
    const spent = this.#spent.splice(0);
    const usage = usageOf(
      spent.map(([, part]) => part),
      this.model,
    );
    // Subagents and Claude's own side requests can run on other models.
    const isMixed = spent.some(([model]) => model !== this.model);
    const byModel = isMixed ? spent.flatMap(([model, part]) => usageOf([part], model) ?? []) : undefined;
    return { ...this.#verdict(frame), usage, byModel };
  }

  reset(): void {
    this.#error = undefined;
    this.#gaveUp = undefined;
    this.haltedBy = undefined;
    this.interrupted = false;
  }

  /** The frame's `subtype` is misleading: an API error has `success`, and an interrupt has an error subtype. */
  #verdict(frame: ResultFrame): Pick<TurnEnd, 'status' | 'failure'> {
    const reason = frame.terminal_reason;
    if (reason === 'completed') return { status: 'completed' };
    if (this.#gaveUp) return { status: 'failed', failure: this.#gaveUp };
    if (String(reason).startsWith('aborted') || (!reason && this.interrupted)) return { status: 'cancelled' };
    // A missing reason means that the model was never called, as with a blocked prompt or a local slash command.
    if (!reason && this.haltedBy) return { status: 'failed', failure: blockedBy(this.haltedBy) };
    if (!frame.is_error) return { status: 'completed' };
    const said = frame.subtype === 'success' ? frame.result : [frame.errors].flat().join(' ');
    const error = reason === 'prompt_too_long' || reason === 'blocking_limit' ? 'context_full' : this.#error;
    return {
      status: 'failed',
      failure: this.#failure(error, string(said) ?? `Claude's turn ended early (${reason}).`),
    };
  }

  #failure(error: ErrorKind | undefined, said: string): Failure {
    const [code, next = signInAdvice(this.#host.signInCommand, this.#host.keyNote)] =
      ADVICE.get(error) ?? DEFAULT_ADVICE;
    // The advice to run /login is removed, because that command works only in Claude's terminal.
    const cause = said.replace(/\s*·?\s*Please run \/login\s*·?/, ' ').trim();
    const message = `${cause}${/[.!?]$/.test(cause) ? '' : '.'} ${next}`;
    return { code, message, resetsAt: code === 'usage_limit' ? this.#resetsAt : undefined };
  }
}

export const signInAdvice = (command: string, keyNote?: string) =>
  (keyNote
    ? `Sign in with \`${command}\` in a terminal. ${keyNote}`
    : `Sign in with \`${command}\` in a terminal, or set ANTHROPIC_API_KEY and run \`afterturn daemon restart\`.`) +
  keychainAdvice();

function blockedBy(hookSaid: string): Failure {
  const reason = hookSaid.replace(/\s*\nOriginal prompt: .*/s, '').replace(/[.\s]*$/, '.');
  const message = `Claude did not get the message. ${reason} Change the message or the hook, then send again.`;
  return { code: 'agent_error', message };
}

const LIMIT_REACHED = 'The usage limit is reached';

function retryReason({ error, error_status: status, usage_limit }: SystemFrame<'api_retry'>): string {
  if (usage_limit) return LIMIT_REACHED;
  if (!status) return 'The connection to the API failed';
  if (error === 'rate_limit') return `The API is limiting requests (HTTP ${status})`;
  if (error === 'overloaded' || status === 529) return `The API is overloaded (HTTP ${status})`;
  return `The API answered HTTP ${status}`;
}

function usageOf(spent: ModelUsage[], model?: string): Usage | undefined {
  if (!spent.length) return undefined;
  const sum = (part: (usage: ModelUsage) => number) => spent.reduce((total, usage) => total + part(usage), 0);
  return {
    inputTokens: sum((usage) => usage.inputTokens),
    outputTokens: sum((usage) => usage.outputTokens),
    cacheReadTokens: sum((usage) => usage.cacheReadInputTokens),
    cacheWriteTokens: sum((usage) => usage.cacheCreationInputTokens),
    costUsd: spent.some((usage) => usage.costBasis === 'unknown') ? undefined : sum((usage) => usage.costUSD),
    model,
  };
}
