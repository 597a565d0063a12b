import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { AgentEvent } from '../../protocol/events.ts';
import { scriptedEnvironment } from '../../scripted/environment.ts';
import { startScriptedModel } from '../../scripted/model.ts';
import type { AgentContext, Connection } from '../adapter.ts';
import { ClaudeConnection } from '../claude/connection.ts';
import { ALLOWED_TOOLS, CUES, playFor, playsIn } from './script.ts';

export async function connect(context: AgentContext): Promise<Connection> {
  const home = path.join(context.stateFolder, 'home');
  await mkdir(home, { recursive: true, mode: 0o700 });

  // Claude wraps each message in text of its own, so a model request is searched for the messages that were sent.
  const unanswered = new Set<string>();
  function pick(prompt: string): string | undefined {
    const asked = [...unanswered].filter((text) => prompt.includes(text));
    for (const text of asked) unanswered.delete(text);
    const newest = CUES.find((cue) => prompt.includes(cue)) ?? asked.at(-1);
    return newest === undefined ? undefined : playFor(newest);
  }

  const model = await startScriptedModel(playsIn(context.cwd), { pick });
  const env = {
    ...scriptedEnvironment({ home, modelUrl: model.url }),
    CLAUDE_CODE_ENABLE_TODO_TOOLS: '1',
    CLAUDE_CODE_DISABLE_CRON: '1',
  };
  const args = [
    ...context.launch.args,
    '--setting-sources=user',
    '--strict-mcp-config',
    `--allowedTools=${ALLOWED_TOOLS}`,
  ];
  const emit = (event: AgentEvent) => {
    // The demo has no account and costs nothing, so neither is reported.
    if (event.type !== 'account') context.emit(event.type === 'turn.ended' ? { ...event, usage: undefined } : event);
  };
  const launch = { ...context.launch, args, env };
  const inner = await ClaudeConnection.open({ ...context, launch, emit }).catch(async (error) => {
    await model.close();
    throw error;
  });

  return {
    send(message) {
      // The plays call tools, so a side question gets the reply that explains the demo.
      if (message.text.trim() && !context.throwaway) unanswered.add(message.text.trim());
      return inner.send(message);
    },
    withdraw: (messageId) => inner.withdraw(messageId),
    interrupt: () => inner.interrupt(),
    stopTask: (taskId) => inner.stopTask(taskId),
    answer: (requestId, answer) => inner.answer(requestId, answer),
    configure: (settings) => inner.configure(settings),
    close: (isWanted) => inner.close(isWanted).finally(model.close),
  };
}
