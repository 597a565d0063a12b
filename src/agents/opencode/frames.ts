import type { Event, UserMessage } from '@opencode-ai/sdk/v2/client';
import type { AgentEvent } from '../../protocol/events.ts';
import type { AgentContext } from '../adapter.ts';

/** The server's other events concern other clients, files, terminals and its unfinished second API. */
const USED = [
  'message.updated',
  'message.removed',
  'message.part.updated',
  'message.part.delta',
  'session.status',
  'session.error',
  'session.compacted',
  'todo.updated',
  'permission.asked',
  'permission.replied',
  'question.asked',
  'question.replied',
  'question.rejected',
] as const;

export type Frame = Extract<Event, { type: (typeof USED)[number] }>;
export type FrameOf<Type extends Frame['type']> = Extract<Frame, { type: Type }>['properties'];
export type SessionError = NonNullable<FrameOf<'session.error'>['error']>;

const used = new Set<string>(USED);
export const isUsed = (event: { type: string }): event is Frame => used.has(event.type);

/** Everything that the translator needs from outside. */
export interface Ports extends Pick<AgentContext, 'cwd' | 'saveAttachment'> {
  emit(event: AgentEvent): void;
  newId(): string;
  windowTokens(model: string): number | undefined;
  allow(requestId: string): void;
  /** Makes the session answer a message that was stored too late for the run that was ending. */
  remind(message: UserMessage): void;
  /** Deletes our unanswered messages from the history. OpenCode then reports each of them as removed. */
  deleteUnanswered(): void;
}

export function reasonOf(error: SessionError): string {
  const message = (error.data as { message?: unknown } | undefined)?.message;
  // Some messages include a stack trace, which is cut off.
  return typeof message === 'string' ? (message.split(/\n\s+at /, 1)[0] as string) : error.name;
}

export type TranscriptPorts = Pick<Ports, 'cwd' | 'emit' | 'newId' | 'saveAttachment'>;
