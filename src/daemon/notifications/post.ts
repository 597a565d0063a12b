// An HTTP POST that reports whether the request was sent before it failed. `fetch` does not tell that.
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { firstChars } from '../../protocol/text.ts';

const MAX_BODY_CHARS = 8192;
const MAX_REASON_CHARS = 300;

/** After `unreached` or `refused`, the notification was surely not accepted. After `unanswered`, it may have been. */
export class RetryableError extends Error {
  readonly kind: 'unreached' | 'refused' | 'unanswered';
  /** The receiver's Retry-After. */
  readonly wait?: string;

  constructor(kind: RetryableError['kind'], message: string, wait?: string) {
    super(message);
    this.kind = kind;
    this.wait = wait;
  }
}

interface Post {
  headers: OutgoingHttpHeaders;
  body: string | Buffer;
  timeoutSeconds: number;
  /** Called once there is a connection. If it throws, nothing is sent. */
  beforeSend(): void;
}

interface Answer {
  status: number;
  retryAfter?: string;
  /** For an error status, the reason that the receiver gave, if any. */
  reason: string;
}

/** Redirects are not followed, because they would send the text to an address that the user did not choose. */
export async function post(address: string, { headers, body, timeoutSeconds, beforeSend }: Post): Promise<Answer> {
  const url = new URL(address);
  const isSecure = url.protocol === 'https:';
  const { request } = await (isSecure ? import('node:https') : import('node:http'));
  const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  const outgoing = request(url, {
    method: 'POST',
    headers: { 'user-agent': 'afterturn', ...headers },
    signal,
    agent: false,
  });
  let wasSent = false;
  function send(): void {
    try {
      beforeSend();
      wasSent = true;
      outgoing.end(body);
    } catch (error) {
      outgoing.destroy(error as Error);
    }
  }
  outgoing.on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', send));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on('response', resolve);
    outgoing.on('error', ({ message, code }: NodeJS.ErrnoException) => {
      const trouble = `${wasSent ? 'It gave no answer' : 'It could not be reached'} (${message.trim() || code}).`;
      const late = `It did not answer within ${timeoutSeconds} s.`;
      reject(new RetryableError(wasSent ? 'unanswered' : 'unreached', signal.aborted ? late : trouble));
    });
  });
  const { statusCode: status = 0 } = response;
  const reason = status >= 400 ? await reasonIn(response, url) : '';
  response.destroy();
  return { status, retryAfter: response.headers['retry-after'], reason };
}

async function reasonIn(response: IncomingMessage, { pathname, search }: URL): Promise<string> {
  let body = '';
  try {
    for await (const text of response.setEncoding('utf8')) {
      body += text;
      if (body.length > MAX_BODY_CHARS) break;
    }
  } catch {
    // The status is still valid, even if the body is cut off or too slow.
  }
  // Microsoft's push service gives its reason in a header.
  let reason = String(response.headers['x-wns-error-description'] ?? reasonInBody(body));
  // A receiver may quote the address, whose path and query are often a secret.
  for (const part of `${pathname}${search}`.split(/[/?&=]/))
    if (part.length >= 8) reason = reason.replaceAll(part, '…');
  return firstChars(reason.replace(/[\s\p{C}]+/gu, ' ').trim(), MAX_REASON_CHARS);
}

/** Apple's push service answers with `reason`, Mozilla's with `message`, and Google's with plain text or a page. */
function reasonInBody(body: string): string {
  try {
    const { reason, message, error } = JSON.parse(body);
    return [reason, message, error?.message, error].find((each) => typeof each === 'string') ?? body;
  } catch {
    return /^\s*</.test(body) ? (/<title>([^<]*)/i.exec(body)?.[1] ?? '') : body;
  }
}

export function describeAnswer({ status, reason }: Answer): string {
  return `It answered HTTP ${status}${reason && ` (${reason})`}.`;
}

export function requireSuccess(answer: Answer): void {
  const { status, retryAfter } = answer;
  if (status >= 200 && status < 300) return;
  const isTemporary = status >= 500 || status === 408 || status === 429;
  throw isTemporary
    ? new RetryableError('refused', describeAnswer(answer), retryAfter)
    : new Error(describeAnswer(answer));
}
