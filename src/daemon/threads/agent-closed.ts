import { setTimeout as sleep } from 'node:timers/promises';
import type { Engine } from '../core/engine.ts';

/** This is longer than the runner takes to end an agent that ignores every request to exit. */
const AGENT_END_TIMEOUT_MS = 15_000;
const POLL_MS = 25;

/** Resolves when the thread's agent is not in the middle of closing, or after the time limit. */
export async function agentClosed(engine: Engine, threadId: string): Promise<void> {
  const isClosing = () => engine.live.get(threadId)?.head.run?.closing;
  for (const until = Date.now() + AGENT_END_TIMEOUT_MS; isClosing() && Date.now() < until; ) await sleep(POLL_MS);
}
