import type { Notification } from '../../protocol/notifications.ts';

const OPENINGS: Record<Notification['kind'], string> = {
  request: 'Needs you',
  failed: 'Failed',
  done: 'Done',
  extra_usage: 'Extra cost',
  test: 'Test',
};
/** With the title, this stays within the 4 KB of a push in any script. */
const TEXT_CHARS = 300;
/** Only this much of a long text is read. */
export const MAX_SOURCE_CHARS = 10 * TEXT_CHARS;

/** One line with no control characters, so that it is only text wherever it goes. */
function plain(text: string): string {
  const line = text.slice(0, MAX_SOURCE_CHARS).replace(/[\s\p{Cc}\p{Cs}\p{Bidi_Control}]+/gu, ' ');
  const characters = [...line.trim()];
  return characters.length > TEXT_CHARS ? `${characters.slice(0, TEXT_CHARS - 1).join('')}…` : characters.join('');
}

export function worded(notification: Notification, detail = notification.text): Notification {
  const opening = OPENINGS[notification.kind];
  const said = plain(detail);
  return { ...notification, title: plain(notification.title), text: said ? `${opening}: ${said}` : `${opening}.` };
}

/** What `worded` was given. */
export function detailOf({ kind, text }: Pick<Notification, 'kind' | 'text'>): string {
  return text.slice(`${OPENINGS[kind]}: `.length);
}
