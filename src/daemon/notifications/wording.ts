import type { Notification } from '../../protocol/notifications.ts';
import { maskTriggerUrls } from '../../protocol/secrets.ts';

const OPENINGS: Record<Notification['kind'], string> = {
  request: 'Needs you',
  failed: 'Failed',
  done: 'Done',
  replied: 'Replied',
  paused: 'Paused',
  extra_usage: 'Extra cost',
  pull_request: 'Pull request',
  test: 'Test',
};
/** Together with the title, this fits in a push message's 4 KB in any writing system. */
const MAX_TEXT_CHARS = 300;
/** Only this much of a long text is read. */
export const MAX_SOURCE_CHARS = 10 * MAX_TEXT_CHARS;

/** Makes one line without control characters, so that no receiver treats any of it as formatting. */
function plain(text: string): string {
  const line = maskTriggerUrls(text.slice(0, MAX_SOURCE_CHARS)).replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu, ' ');
  const characters = [...line.trim()];
  return characters.length > MAX_TEXT_CHARS
    ? `${characters.slice(0, MAX_TEXT_CHARS - 1).join('')}…`
    : characters.join('');
}

export function worded(notification: Notification, detail = notification.text): Notification {
  const opening = OPENINGS[notification.kind];
  const said = plain(detail);
  return { ...notification, title: plain(notification.title), text: said ? `${opening}: ${said}` : `${opening}.` };
}

/** Returns the text without the opening that `worded` added. */
export function detailOf({ kind, text }: Pick<Notification, 'kind' | 'text'>): string {
  return text.slice(`${OPENINGS[kind]}: `.length);
}
