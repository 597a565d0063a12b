// Asks a thread's agent a one-off question. A second process answers it, so the thread's own turn is not disturbed.
import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import { handOverOf } from '../core/hand-over.ts';
import { startBlocker } from '../trust/trust.ts';
import type { Parts } from './parts.ts';

/** The scripted model recognizes a side question by the first sentence. */
const PREFACE = [
  'This is a side question. Your main work goes on elsewhere, so do not continue it or apologize for an interruption.',
  'You have no tools here and get one reply. Answer from what you already know, and say so if you do not know.',
].join(' ');

interface Request {
  text: string;
  /** Whether the agent gets a copy of its whole session. Otherwise it gets the hand-over, which costs far less. */
  needsSession: boolean;
}

export async function ask(parts: Parts, threadId: string, { text, needsSession }: Request, signal: AbortSignal) {
  const { engine, store, agents, link } = parts;
  signal.throwIfAborted();
  engine.flush();
  const { head } = engine.state(threadId);
  const { agent, cwd, sessionId, fork, settings } = head;
  const blocker = startBlocker(store, agents, head, agent);
  if (blocker) throw blocker;
  // While a hand-over is pending, the session does not have the conversation.
  const session = fork ?? (sessionId && !head.handOver ? { sessionId } : undefined);
  const { text: answer, failure } = await link.ask(
    {
      id: randomUUID(),
      threadId,
      agent,
      launch: agents.get(agent).launch,
      cwd,
      settings: { model: settings.model, effort: settings.effort },
      source: needsSession ? session : undefined,
      handOver: handOverOf(store.records, threadId),
      text: `${PREFACE}\n\n${text}`,
    },
    signal,
  );
  if (answer === undefined)
    throw new AfterturnError('agent_unavailable', failure?.message ?? 'The agent gave no answer.');
  return answer;
}
