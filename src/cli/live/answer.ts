// What `run` and `send` do after the daemon has stored their message.
import type { Client } from '../../client/client.ts';
import { leftBehindLines } from '../render/status.ts';
import { note, paint } from '../text/output.ts';
import type { TrustOptions } from '../trust.ts';
import { type FollowOptions, follow } from './follow.ts';

export interface MessageOptions extends FollowOptions, TrustOptions {
  attach?: string[];
}

interface Sent {
  client: Client;
  threadId: string;
  messageId: string;
  afterSeq: number;
}

export async function followAnswer({ client, threadId, ...plan }: Sent, options: MessageOptions): Promise<void> {
  const thread = await follow(client, threadId, { ...plan, product: 'text', until: options.until ?? 'idle' }, options);
  if (!options.json && !options.quiet) note(leftBehindLines(thread).map(paint.dim));
}

/** Waits just long enough to know that the agent started, so that a failed start is not reported as a success. */
export async function receiptFor({ client, threadId, ...plan }: Sent, options: MessageOptions) {
  const silently = { ...options, quiet: true, input: false };
  const { queue } = await follow(client, threadId, { ...plan, product: 'nothing', until: 'accepted' }, silently);
  const state = queue.find(({ id }) => id === plan.messageId)?.state ?? 'delivered';
  return { threadId, id: plan.messageId, state };
}
