// The ways out of the daemon: a command, a webhook, and Web Push.
import { createHash } from 'node:crypto';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Hook } from '../../config/schema.ts';
import type { Notification, PushSubscription } from '../../protocol/notifications.ts';
import type { Store } from '../../store/store.ts';
import { runProgram } from '../../workspace/program.ts';
import { describeAnswer, post, requireSuccess } from './post.ts';

export type Payload = Pick<Notification, 'id' | 'kind' | 'at' | 'threadId' | 'title' | 'text'> & { url: string };

export interface Channel {
  /** The same in the next daemon. */
  id: string;
  /** Holds no path or query of an address, which is often a secret. */
  to: string;
  /** The user notices nothing if one arrives twice. */
  takesRepeats?: boolean;
  /** Calls `leaving` at the last moment at which nothing has been sent. */
  send(payload: Payload, leaving: () => void): Promise<unknown>;
}

const TIMEOUT_SECONDS = 10;
const PUSH_LIFE_SECONDS = 24 * 60 * 60;
/** Push services want a contact, and Apple's refuses one on localhost. This one tells nothing about the user. */
const PUSH_CONTACT = 'mailto:afterturn@example.com';
const GONE = [404, 410];

const fingerprint = (value: unknown) => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 12);

export function hookChannel({ command, webhook, headers, timeoutSeconds = TIMEOUT_SECONDS }: Hook): Channel {
  const id = fingerprint([command, webhook, headers]);
  if (webhook) {
    return {
      id,
      to: `webhook ${new URL(webhook).host}`,
      async send(payload, leaving) {
        const all = { 'content-type': 'application/json', ...headers };
        requireSuccess(await post(webhook, { headers: all, body: JSON.stringify(payload), timeoutSeconds, leaving }));
      },
    };
  }
  const [program = '', ...args] = command ?? [];
  return {
    id,
    to: `command ${path.basename(program)}`,
    send(payload, leaving) {
      leaving();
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
      });
    },
  };
}

export function pushChannel(store: Store, subscription: PushSubscription): Channel {
  const { endpoint } = subscription;
  return {
    id: fingerprint(endpoint),
    to: `push to ${new URL(endpoint).host}`,
    takesRepeats: true,
    async send(payload, leaving) {
      const { generateRequestDetails } = await import('web-push');
      const vapidDetails = { subject: PUSH_CONTACT, ...(await pushKeys(store)) };
      const options = { vapidDetails, TTL: PUSH_LIFE_SECONDS, urgency: 'high' } as const;
      const { headers, body } = generateRequestDetails(subscription, JSON.stringify(payload), options);
      const answer = await post(endpoint, { headers, body, timeoutSeconds: TIMEOUT_SECONDS, leaving });
      if (!GONE.includes(answer.status)) return requireSuccess(answer);
      store.notifications.unsubscribe(endpoint);
      const advice = 'That browser no longer takes pushes, so it was forgotten. Turn them on again there.';
      throw new Error(`${describeAnswer(answer)} ${advice}`);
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
