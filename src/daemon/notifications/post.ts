// One POST that knows whether it left the machine, which `fetch` does not tell.
import type { IncomingMessage, OutgoingHttpHeaders } from 'node:http';
import { firstChars } from '../../protocol/text.ts';

const MAX_BODY_CHARS = 8192;
const MAX_REASON_CHARS = 300;

/** A failure that may pass. `unreached` and `refused` were surely not taken; `unanswered` may have been. */
export class Setback extends Error {
  readonly kind: 'unreached' | 'refused' | 'unanswered';
  /** The receiver's Retry-After. */
  readonly wait?: string;

  constructor(kind: Setback['kind'], message: string, wait?: string) {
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
  leaving(): void;
}

interface Answer {
  status: number;
  retryAfter?: string;
  /** For a refusal: the receiver's own words, if it gave any. */
  reason: string;
}

/** Follows no redirect, which would carry the text to an address that nobody chose. */
export async function post(address: string, { headers, body, timeoutSeconds, leaving }: Post): Promise<Answer> {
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
  let hasLeft = false;
  function send(): void {
    try {
      leaving();
      hasLeft = true;
      outgoing.end(body);
    } catch (error) {
      outgoing.destroy(error as Error);
    }
  }
  outgoing.on('socket', (socket) => socket.once(isSecure ? 'secureConnect' : 'connect', send));
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    outgoing.on('response', resolve);
    outgoing.on('error', ({ message, code }: NodeJS.ErrnoException) => {
      const trouble = `${hasLeft ? 'It gave no answer' : 'It could not be reached'} (${message.trim() || code}).`;
      const late = `It did not answer within ${timeoutSeconds} s.`;
      reject(new Setback(hasLeft ? 'unanswered' : 'unreached', signal.aborted ? late : trouble));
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
    // The status stands, even if the body is cut off or too slow.
  }
  // Microsoft's push service gives its reason in a header.
  let reason = String(response.headers['x-wns-error-description'] ?? wordsOf(body));
  // A receiver may quote the address, whose path and query are often a secret.
  for (const part of `${pathname}${search}`.split(/[/?&=]/))
    if (part.length >= 8) reason = reason.replaceAll(part, '…');
  return firstChars(reason.replace(/[\s\p{C}]+/gu, ' ').trim(), MAX_REASON_CHARS);
}

/** Apple's push service answers with `reason`, Mozilla's with `message`, and Google's with plain text or a page. */
function wordsOf(body: string): string {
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
  const mayPass = status >= 500 || status === 408 || status === 429;
  throw mayPass ? new Setback('refused', describeAnswer(answer), retryAfter) : new Error(describeAnswer(answer));
}
