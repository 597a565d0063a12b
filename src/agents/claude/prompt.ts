import type { UUID } from 'node:crypto';
import type { SDKUserMessage } from '@anthropic-ai/claude-agent-sdk';
import type { OutgoingMessage } from '../../protocol/events.ts';
import type { MessageContent } from '../common/attachments.ts';

export function promptOf(
  { text, images }: MessageContent,
  uuid: UUID,
  { steer, delegated }: OutgoingMessage,
): SDKUserMessage {
  const blocks = [
    ...images.map(({ mediaType, base64 }) => ({
      type: 'image',
      source: { type: 'base64', media_type: mediaType, data: base64 },
    })),
    ...(text ? [{ type: 'text', text }] : []),
  ] as SDKUserMessage['message']['content'];
  return {
    type: 'user',
    uuid,
    origin: { kind: 'human' },
    // `next` joins a running turn at its next tool boundary, and `later` waits for a turn of its own.
    priority: steer ? 'next' : 'later',
    // Claude reads any @-mentioned file without asking. This flag stops that, but delays its skill and tool lists.
    ...(delegated && text.includes('@') && { client_composed: true }),
    parent_tool_use_id: null,
    message: { role: 'user', content: images.length ? blocks : text },
  };
}
