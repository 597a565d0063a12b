import { messageOf } from '../../protocol/errors.ts';
import type { ToolFrame, ToolResultFrame } from '../../protocol/link.ts';
import type { Parts } from './parts.ts';

const TURNED_OFF = { text: "The user has turned off Afterturn's tools. Go on without them.", isError: true };

/** Serves the tool calls that the runner forwards. The runner sends unanswered ones again on every new connection. */
export function agentCalls(parts: Parts) {
  const open = new Map<string, { abandon: AbortController; answer: Promise<ToolResultFrame> }>();

  async function run({ call, threadId }: ToolFrame & { type: 'tool' }, abandoned: AbortSignal) {
    const { runTool } = await import('./tools.ts');
    // An agent that was started before the user turned the tools off still offers them.
    const running = parts.config.current.delegation ? runTool(parts, { threadId }, call, abandoned) : TURNED_OFF;
    const result = await Promise.resolve(running).catch((error: unknown) => {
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
