import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { OutgoingMessage } from '../../protocol/events.ts';
import type { Attachment } from '../../protocol/records.ts';
import { mediaTypeOf } from '../../system/attachments.ts';
import type { AgentContext } from '../adapter.ts';
import { realPath } from './folders.ts';

/** The kinds that every vendor's model takes. */
const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

export interface MessageContent {
  text: string;
  images: { name: string; mediaType: string; base64: string }[];
}

/** Images go to the model itself. Any other file is named in the text, for the agent to read by its path. */
export async function contentOf(
  { text, attachments }: OutgoingMessage,
  { attachmentPath }: Pick<AgentContext, 'attachmentPath'>,
  takesImages = true,
): Promise<MessageContent> {
  const paragraphs = [text];
  const images: MessageContent['images'] = [];
  for (const attachment of attachments) {
    const file = attachmentPath(attachment);
    const bytes = takesImages && attachment.mediaType.startsWith('image/') && (await readFile(file));
    // A session repeats its images in every later request, so one with the wrong type would spoil them all.
    const mediaType = bytes && (await mediaTypeOf(bytes, attachment.mediaType));
    if (mediaType && IMAGE_TYPES.has(mediaType))
      images.push({ name: attachment.name, mediaType, base64: bytes.toString('base64') });
    else paragraphs.push(`Attached file: ${file}`);
  }
  return { text: paragraphs.filter(Boolean).join('\n\n'), images };
}

/** Whether `file`, with links followed, is one of this thread's attachments. */
export function isAttachment({ attachmentPath }: Pick<AgentContext, 'attachmentPath'>, file: string): boolean {
  try {
    return realPath(attachmentPath({ id: path.basename(file), name: '', mediaType: '', bytes: 0 })) === file;
  } catch {
    // Its name is no attachment's id.
    return false;
  }
}

type Saver = Pick<AgentContext, 'saveAttachment'> & Partial<Pick<AgentContext, 'log'>>;

/** A tool's image, or none on a full disk, which must not cost the tool its end and its text too. */
export function savedImage(saver: Saver, mediaType: string, base64: string, name?: string): Attachment[] {
  try {
    return [saver.saveAttachment(name ?? mediaType.replace('/', '.'), mediaType, Buffer.from(base64, 'base64'))];
  } catch (error) {
    saver.log?.('an image from a tool could not be saved', error);
    return [];
  }
}
