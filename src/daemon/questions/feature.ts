// Side questions, and the drafts that are made with them. Neither leaves anything in the conversation.
import { randomUUID } from 'node:crypto';
import { AfterturnError } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { Feature } from '../core/feature.ts';
import type { Parts } from './parts.ts';

const MAX_EARLY_CANCELS = 100;

const cancelled = () => new AfterturnError('already_closed', 'The question was cancelled.');

export function questionsFeature(parts: Parts) {
  const open = new Map<string, { threadId: string; cancel: AbortController }>();
  /** A cancel can overtake its question on the network. */
  let earlyCancels: string[] = [];

  async function run<Result>(threadId: string, id: string | undefined, work: (signal: AbortSignal) => Promise<Result>) {
    parts.engine.state(threadId);
    const key = `${threadId}/${id ?? randomUUID()}`;
    if (earlyCancels.includes(key)) {
      earlyCancels = earlyCancels.filter((other) => other !== key);
      throw cancelled();
    }
    if (open.has(key)) throw new AfterturnError('invalid_input', 'An open question has that `id`. Use a new one.');
    if (open.size >= LIMITS.openQuestions)
      throw new AfterturnError('queue_full', `${open.size} side questions and drafts are open. Wait for one of them.`);
    const cancel = new AbortController();
    open.set(key, { threadId, cancel });
    try {
      return await work(cancel.signal);
    } catch (error) {
      throw cancel.signal.aborted ? cancelled() : error;
    } finally {
      open.delete(key);
    }
  }

  const calls = {
    askQuestion: ({ threadId, id, text }) =>
      run(threadId, id, async (signal) => ({
        answer: await (await import('./ask.ts')).ask(parts, threadId, { text, needsSession: true }, signal),
      })),

    draftText: ({ threadId, id, ...wanted }) =>
      run(threadId, id, async (signal) => (await import('./drafts.ts')).draft(parts, threadId, wanted, signal)),

    cancelQuestion({ threadId, questionId }) {
      const key = `${parts.engine.state(threadId).head.id}/${questionId}`;
      const question = open.get(key);
      question?.cancel.abort();
      if (!question) earlyCancels = [...earlyCancels, key].slice(-MAX_EARLY_CANCELS);
      return { cancelled: question !== undefined };
    },
  } satisfies Feature['calls'];

  return {
    calls,
    observe({ deleted, state }) {
      if (deleted) for (const { threadId, cancel } of open.values()) if (threadId === state.head.id) cancel.abort();
    },
    stop() {
      for (const { cancel } of open.values()) cancel.abort();
    },
  } satisfies Feature;
}
