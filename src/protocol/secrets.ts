// Masks secrets. Only the agent may see the answer to a secret question, so it is masked wherever it is stored or shown.
import type { AgentCommand } from './events.ts';
import type { Answer, Question, Request } from './records.ts';

const MASK = '••••••';
const LOST = 'Afterturn restarted before it could pass on my secret answer. Ask for it again.';

/** For text that is passed on to others. Whoever has a trigger's URL can wake the agent, with a text of their own. */
export const maskTriggerUrls = (text: string) =>
  text.replace(/(\/api\/threads\/[\w-]+\/triggers\/[^\s/]+\/)[\w-]+/g, `$1${MASK}`);

export function secretQuestionsOf(request: Request): Question[] {
  return request.kind === 'question' ? request.questions.filter(({ secret }) => secret) : [];
}

/** Returns the answer with its secrets masked, so that it can be stored and shown. */
export function maskSecrets<Given extends Answer>(request: Request, answer: Given): Given {
  const masks = secretQuestionsOf(request).map(({ id }) => [id, [MASK]]);
  if (!masks.length || !answer.answers) return answer;
  return { ...answer, answers: { ...answer.answers, ...Object.fromEntries(masks) } };
}

/**
 * Replaces a secret answer with a denial before the command is stored. The stored command is sent only if the runner
 * missed the original, and the denial then keeps the agent from waiting forever.
 */
export function storableCommand(command: AgentCommand): AgentCommand {
  if (command.type !== 'answer' || !command.secret) return command;
  return { type: 'answer', requestId: command.requestId, answer: { decision: 'deny', message: LOST } };
}
