import { messageOf } from '../../protocol/errors.ts';
import type { ToolFrame, ToolResultFrame } from '../../protocol/link.ts';
import type { Parts } from './parts.ts';

/** Serves the tool calls that the runner forwards. The runner sends unanswered ones again on every new connection. */
export function agentCalls(parts: Parts) {
  const open = new Map<string, { abandon: AbortController; answer: Promise<ToolResultFrame> }>();

  async function run({ call, threadId }: ToolFrame & { type: 'tool' }, abandoned: AbortSignal) {
    const { runTool } = await import('./tools.ts');
    const result = await runTool(parts, { threadId }, call, abandoned).catch((error: unknown) => {
      parts.log('a tool call failed', error);
      return { text: messageOf(error), isError: true };
    });
    open.delete(call.id);
    return { type: 'toolResult' as const, id: call.id, result };
  }

  return (frame: ToolFrame, reply: (answer: ToolResultFrame) => void): void => {
    if (frame.type === 'toolAbandoned') return open.get(frame.id)?.abandon.abort();
    const abandon = new AbortController();
    const call = open.get(frame.call.id) ?? { abandon, answer: run(frame, abandon.signal) };
    open.set(frame.call.id, call);
    void call.answer.then(reply);
  };
}
