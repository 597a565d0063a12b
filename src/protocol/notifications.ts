// The schemas of the notifications that Afterturn sends to a user who is not looking at a thread.
import { z } from 'zod';

export const AlertKind = z.enum(['request', 'failed', 'done', 'replied', 'paused', 'extra_usage', 'pull_request']);
export type AlertKind = z.infer<typeof AlertKind>;

export const Delivery = z.object({
  to: z.string().describe('Such as "command notify-send" or "push to fcm.googleapis.com"'),
  state: z.enum(['waiting', 'sending', 'sent', 'failed']),
  error: z.string().optional().describe('The error of the last attempt'),
  next: z
    .object({ channel: z.string(), at: z.number(), tries: z.number(), refusals: z.number() })
    .optional()
    .describe('The time of the next attempt and the counts so far. Absent once no attempt remains'),
});
export type Delivery = z.infer<typeof Delivery>;

export const Notification = z.object({
  id: z.number(),
  kind: z.enum([...AlertKind.options, 'test']),
  at: z.number(),
  threadId: z.string().optional(),
  turnId: z.string().optional(),
  requestId: z.string().optional(),
  title: z.string().describe("The thread's title"),
  text: z.string().describe('One line of text'),
  withheld: z
    .enum(['watched', 'outdated'])
    .optional()
    .describe('Why it was not sent or retried: the thread was on a visible page, or the event was out of date'),
  deliveries: z.array(Delivery).describe('One entry for each push subscription, command and webhook'),
});
export type Notification = z.infer<typeof Notification>;

const base64url = (length: number) =>
  z.string().regex(new RegExp(`^[\\w-]{${length}}=*$`), `must be ${length} characters of base64url`);

export const PushSubscription = z.strictObject({
  endpoint: z.url({ protocol: /^https$/, normalize: true, error: 'must be an https address' }).max(2048),
  keys: z.strictObject({ p256dh: base64url(87), auth: base64url(22) }),
});
export type PushSubscription = z.infer<typeof PushSubscription>;
