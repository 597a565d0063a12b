import type { UUID } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { OutgoingMessage } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';

const IMAGE_TYPES = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

/** Images go to the model as they are; Claude reads any other attachment from its path. */
export async function promptOf(message: OutgoingMessage, uuid: UUID, context: AgentContext): Promise<SDKUserMessage> {
  const images = [];
  const lines = message.text ? [message.text] : [];
  for (const attachment of message.attachments) {
    const file = context.attachmentPath(attachment);
    const media_type = IMAGE_TYPES.find((type) => type === attachment.mediaType);
    if (!media_type) lines.push(`Attached file ${JSON.stringify(attachment.name)}: ${file}`);
    else
      images.push({
        type: 'image',
        source: { type: 'base64', media_type, data: await readFile(file, 'base64') },
      } as const);
  }
  const text = lines.join('\n\n');
  return {
    type: 'user',
    uuid,
    origin: { kind: 'human' },
    // `next` joins a running turn at its next tool boundary; `later` waits for a turn of its own.
    priority: message.steer ? 'next' : 'later',
    parent_tool_use_id: null,
    message: {
      role: 'user',
      content: images.length ? [...images, ...(text ? [{ type: 'text', text } as const] : [])] : text,
    },
  };
}
