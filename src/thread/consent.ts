// Delegated work needs the user's consent if it would get more permission than its sender has. The message is held, and
// a request is opened.
// Allowing that request is the only way in which the message can run.
import type { Decided } from '../protocol/events.ts';
import type { Message, Request } from '../protocol/records.ts';
import type { Draft } from './draft.ts';
import { held, queued } from './hold.ts';

const REQUEST_ID = 'consent-';

export type Consent = Pick<Request & { kind: 'approval' }, 'title' | 'reason' | 'input' | 'always'>;

export const isConsent = (requestId: string) => requestId.startsWith(REQUEST_ID);

export function holdForConsent(draft: Draft, messageId: string, consent: Consent) {
  const message = draft.find('message', messageId);
  if (message) draft.put('message', held(message, { kind: 'consent', reason: 'Not allowed yet.' }));
  return { ...consent, id: REQUEST_ID + messageId, kind: 'approval' as const };
}

export function takeConsent(draft: Draft, requestId: string, { decision, message: words }: Decided): void {
  const message = heldFor(draft, requestId);
  if (!message) return;
  const reason = `The user did not allow this.${words ? ` They said: ${words}` : ''}`;
  draft.put('message', decision === 'deny' ? held(message, { kind: 'denied', reason }) : queued(message));
}

/** Withdraws the messages that wait for consent. Once their requests are closed, nobody could allow them. */
export function stopAsking(draft: Draft): void {
  for (const message of draft.state.queue)
    if (message.hold === 'consent') draft.put('message', { ...message, state: 'withdrawn' });
}

/** Whether this is a consent request whose message was withdrawn. */
export const isMoot = (draft: Draft, { id }: Request) => isConsent(id) && !heldFor(draft, id);

function heldFor({ state }: Draft, requestId: string): Message | undefined {
  return state.queue.find(({ id, hold }) => REQUEST_ID + id === requestId && hold === 'consent');
}
