import type { AgentEvent } from '../../protocol/events.ts';
import type { ItemOf } from '../../protocol/records.ts';

export function notice(id: string, level: ItemOf<'notice'>['level'], text: string, taskId?: string): AgentEvent {
  return { type: 'item.added', item: { id, kind: 'notice', status: 'completed', level, text, taskId } };
}

/** A server's own error can repeat its secrets, and a notice is stored and exported, so the error is left out. */
export const serverFailed = (name: string) =>
  `The MCP server "${name}" did not start. "Tools and skills" in the thread's menu says why.`;

export const serverSignedOut = (name: string, agent: string) =>
  `The MCP server "${name}" needs a sign-in, so ${agent} lacks its tools. Sign in under "Tools and skills" in the thread's menu, or with \`afterturn tools sign-in\`.`;
