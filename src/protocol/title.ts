import { withoutOpeningTag } from './pastes.ts';
import { firstChars } from './text.ts';

const MAX_CHARACTERS = 60;

/** Makes a title from the first line of a message. A long line is cut between words if possible. */
export function titleFrom({ text, attachments }: { text: string; attachments: { name: string }[] }): string {
  const opening = firstChars(withoutOpeningTag(text).trimStart(), 1000).split('\n', 1)[0] ?? '';
  const line = opening
    .replace(/^#+\s/, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
  const characters = [...(line || attachments[0]?.name || 'New thread')];
  if (characters.length <= MAX_CHARACTERS) return characters.join('');
  return `${characters
    .slice(0, MAX_CHARACTERS)
    .join('')
    .replace(/ \S{0,15}$/, '')}…`;
}
