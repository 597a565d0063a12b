// The channels that carry a notification: a command, a webhook, and Web Push.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Hook } from '../../config/schema.ts';
import { messageOf } from '../../protocol/errors.ts';
import type { Notification, PushSubscription } from '../../protocol/notifications.ts';
import type { Store } from '../../store/store.ts';
import { hiding, secretsAmong } from '../../system/secrets.ts';
import { runProgram } from '../../workspace/program.ts';
import { describeAnswer, post, requireSuccess } from './post.ts';

export type Payload = Pick<Notification, 'id' | 'kind' | 'at' | 'threadId' | 'title' | 'text'> & { url: string };

export interface Channel {
  /** Stays the same across restarts. */
  id: string;
  /** A label for the user. It leaves out a URL's path and query, which are often secret. */
  to: string;
  /** True if the user does not notice when a notification arrives twice. */
  allowsDuplicates?: boolean;
  /** Calls `beforeSend` just before the first byte is sent. */
  send(payload: Payload, beforeSend: () => void): Promise<unknown>;
}

const TIMEOUT_SECONDS = 10;
const PUSH_TTL_SECONDS = 24 * 60 * 60;
/** Push services require a contact, and Apple's rejects one on localhost. This one reveals nothing about the user. */
const PUSH_CONTACT = 'mailto:afterturn@example.com';
const GONE = [404, 410];

const fingerprint = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);

export function hookChannel({ command, webhook, headers, timeoutSeconds = TIMEOUT_SECONDS }: Hook): Channel {
  const id = fingerprint([command, webhook, headers]);
  if (webhook) {
    return {
      id,
      to: `webhook ${new URL(webhook).host}`,
      async send(payload, beforeSend) {
        const all = { 'content-type': 'application/json', ...headers };
        requireSuccess(
          await post(webhook, { headers: all, body: JSON.stringify(payload), timeoutSeconds, beforeSend }),
        );
      },
    };
  }
  const [program = '', ...args] = command ?? [];
  return {
    id,
    to: `command ${path.basename(program)}`,
    send(payload, beforeSend) {
      beforeSend();
      return runProgram(program, args, {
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
      }).catch((error: unknown) => {
        throw new Error(hiding(secretsAmong(args), messageOf(error)));
      });
    },
  };
}

export function pushChannel(store: Store, subscription: PushSubscription): Channel {
  const { endpoint } = subscription;
  return {
    id: fingerprint(endpoint),
    to: `push to ${new URL(endpoint).host}`,
    allowsDuplicates: true,
    async send(payload, beforeSend) {
      const { generateRequestDetails } = await import('web-push');
      const vapidDetails = { subject: PUSH_CONTACT, ...(await pushKeys(store)) };
      const options = { vapidDetails, TTL: PUSH_TTL_SECONDS, urgency: 'high' } as const;
      const { headers, body } = generateRequestDetails(subscription, JSON.stringify(payload), options);
      const answer = await post(endpoint, { headers, body, timeoutSeconds: TIMEOUT_SECONDS, beforeSend });
      if (!GONE.includes(answer.status)) return requireSuccess(answer);
      store.notifications.unsubscribe(endpoint);
      const advice = 'That browser no longer takes pushes, so it was forgotten. Turn them on again there.';
      throw new Error(`${describeAnswer(answer)} ${advice}`);
    },
  };
}

/** Created on first use. Browsers tie their subscriptions to the public key, so the keys never change. */
export async function pushKeys(store: Store) {
  const { generateVAPIDKeys } = await import('web-push');
  const known = store.getMeta('pushKeys');
  if (known) return known;
  const keys = generateVAPIDKeys();
  store.db.transaction(true, () => store.setMeta('pushKeys', keys));
  return keys;
}
