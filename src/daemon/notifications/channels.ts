// The ways out of the daemon: a command, a webhook, and Web Push.
import { homedir } from 'node:os';
import path from 'node:path';
import type { Hook } from '../../config/schema.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Notification, PushSubscription } from '../../protocol/notifications.ts';
import type { Store } from '../../store/store.ts';
import { runProgram } from '../../workspace/program.ts';

export type Payload = Pick<Notification, 'id' | 'kind' | 'at' | 'threadId' | 'title' | 'text'> & { url: string };

export interface Channel {
  /** Holds no path or query of an address, which is often a secret. */
  to: string;
  send(payload: Payload): Promise<unknown>;
}

const TIMEOUT_SECONDS = 10;
const PUSH_LIFE_SECONDS = 24 * 60 * 60;
/** Push services want a contact, and Apple's refuses one on localhost. This one tells nothing about the user. */
const PUSH_CONTACT = 'mailto:afterturn@example.com';
const GONE = [404, 410];

export function hookChannel({ command, webhook, headers, timeoutSeconds = TIMEOUT_SECONDS }: Hook): Channel {
  if (webhook) {
    const sent = new Headers({ 'content-type': 'application/json' });
    return {
      to: `webhook ${new URL(webhook).host}`,
      async send(payload) {
        for (const [name, value] of Object.entries(headers ?? {})) sent.set(name, value);
        requireSuccess(await post(webhook, sent, JSON.stringify(payload), timeoutSeconds));
      },
    };
  }
  const [program = '', ...args] = command ?? [];
  return {
    to: `command ${path.basename(program)}`,
    send: (payload) =>
      runProgram(program, args, {
        cwd: homedir(),
        input: `${JSON.stringify(payload)}\n`,
        timeoutMs: timeoutSeconds * 1000,
        env: {
          AFTERTURN_KIND: payload.kind,
          AFTERTURN_TITLE: payload.title,
          AFTERTURN_TEXT: payload.text,
          AFTERTURN_THREAD_ID: payload.threadId ?? '',
          AFTERTURN_URL: payload.url,
        },
      }),
  };
}

export function pushChannel(store: Store, subscription: PushSubscription): Channel {
  const { endpoint } = subscription;
  return {
    to: `push to ${new URL(endpoint).host}`,
    async send(payload) {
      const { generateRequestDetails } = await import('web-push');
      const vapidDetails = { subject: PUSH_CONTACT, ...(await pushKeys(store)) };
      const options = { vapidDetails, TTL: PUSH_LIFE_SECONDS, urgency: 'high' } as const;
      const { headers, body } = generateRequestDetails(subscription, JSON.stringify(payload), options);
      const status = await post(endpoint, new Headers(headers), new Uint8Array(body), TIMEOUT_SECONDS);
      if (!GONE.includes(status)) return requireSuccess(status);
      store.notifications.unsubscribe(endpoint);
      throw new Error('That browser no longer takes pushes, so it was forgotten. Turn them on again there.');
    },
  };
}

/** Made on first use. Browsers bind their subscriptions to the public one, so they never change. */
export async function pushKeys(store: Store) {
  const { generateVAPIDKeys } = await import('web-push');
  const known = store.getMeta('pushKeys');
  if (known) return known;
  const keys = generateVAPIDKeys();
  store.db.transaction(true, () => store.setMeta('pushKeys', keys));
  return keys;
}

/** Follows no redirect, which would carry the text to an address that nobody chose. */
async function post(url: string, headers: Headers, body: BodyInit, timeoutSeconds: number): Promise<number> {
  const signal = AbortSignal.timeout(Math.ceil(timeoutSeconds * 1000));
  try {
    const response = await fetch(url, { method: 'POST', headers, body, signal, redirect: 'manual' });
    await response.body?.cancel();
    return response.status;
  } catch (error) {
    if (signal.aborted) throw new Error(`It did not answer within ${timeoutSeconds} s.`);
    throw new Error(`It could not be reached (${messageOf((error as Error).cause ?? 'the request is not valid')}).`);
  }
}

function requireSuccess(status: number): void {
  if (status < 200 || status > 299) throw new Error(`It answered HTTP ${status}.`);
}
