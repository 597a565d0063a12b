import { readFileSync, statSync } from 'node:fs';
import { LIMITS } from '../../protocol/limits.ts';
import { PASTE_TYPE, withPaste } from '../../protocol/pastes.ts';
import type { Attachment, Message } from '../../protocol/records.ts';

const MAX_BYTES_PER_CHAR = 3;

type Content = Pick<Message, 'text' | 'attachments'>;

/**
 * Moves each paste into the message's text. One that does not fit stays a file, which the agent gets by its path.
 * The reads are synchronous, so that a later message cannot overtake this one.
 */
export function withPastesInline(given: Content, fileOf: (attachment: Attachment) => string): Content {
  const message: Content = { text: given.text, attachments: [] };
  for (const attachment of given.attachments) {
    const file = fileOf(attachment);
    const mayFit =
      attachment.mediaType === PASTE_TYPE && statSync(file).size <= LIMITS.messageChars * MAX_BYTES_PER_CHAR;
    const longer = mayFit && withPaste(message.text, readFileSync(file, 'utf8'));
    if (longer && longer.length <= LIMITS.messageChars) message.text = longer;
    else message.attachments.push(attachment);
  }
  return message;
}
