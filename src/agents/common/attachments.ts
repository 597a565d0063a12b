import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { OutgoingMessage } from '../../protocol/events.ts';
import type { Attachment } from '../../protocol/records.ts';
import { mediaTypeOf } from '../../system/attachments.ts';
import type { AgentContext } from '../adapter.ts';
import { realPath } from '../folders.ts';

/** The image types that the models of every vendor accept. */
const IMAGE_TYPES = new Set(['image/png', 'image/jpeg', 'image/gif', 'image/webp']);

export interface MessageContent {
  text: string;
  images: { name: string; mediaType: string; base64: string }[];
}

/** Images are sent to the model. Any other file is named in the text by its path, so that the agent can read it. */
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
    // The type is checked because a session resends its images, so one wrong type would fail every later request.
    const mediaType = bytes && (await mediaTypeOf(bytes, attachment.mediaType));
    if (mediaType && IMAGE_TYPES.has(mediaType))
      images.push({ name: attachment.name, mediaType, base64: bytes.toString('base64') });
    else paragraphs.push(`Attached file: ${file}`);
  }
  return { text: paragraphs.filter(Boolean).join('\n\n'), images };
}

/** Whether `file`, a path with its symbolic links resolved, is one of this thread's attachments. */
export function isAttachment({ attachmentPath }: Pick<AgentContext, 'attachmentPath'>, file: string): boolean {
  try {
    return realPath(attachmentPath({ id: path.basename(file), name: '', mediaType: '', bytes: 0 })) === file;
  } catch {
    // The file's name is not a valid attachment id.
    return false;
  }
}

type Saver = Pick<AgentContext, 'saveAttachment'> & Partial<Pick<AgentContext, 'log'>>;

/** Saves an image from a tool. A failure, such as a full disk, loses only the image and not the tool's whole result. */
export function savedImage(saver: Saver, mediaType: string, base64: string, name?: string): Attachment[] {
  try {
    return [saver.saveAttachment(name ?? mediaType.replace('/', '.'), mediaType, Buffer.from(base64, 'base64'))];
  } catch (error) {
    saver.log?.('an image from a tool could not be saved', error);
    return [];
  }
}
