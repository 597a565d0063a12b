import { client, onShownMachine } from '../connection/daemon.ts';
import { outbox } from '../outbox/outbox.ts';

/** Returns what the user has sent, the newest first. Nothing is cached, so a deleted thread's prompts are gone at once. */
export async function recentPrompts(threadId?: string): Promise<string[]> {
  const unsent = outbox.getState().filter((message) => (threadId ? message.threadId === threadId : message.newThread));
  const { prompts } = await client.call('listRecentPrompts', { thread: threadId, ...onShownMachine() });
  return [...new Set([...unsent.reverse(), ...prompts].map(({ text }) => text))].filter(Boolean);
}
