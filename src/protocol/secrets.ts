// The answer to a secret question is for the agent alone.
import type { AgentCommand } from './events.ts';
import type { Answer, Question, Request } from './records.ts';

const MASK = '••••••';
const LOST = 'Afterturn restarted before it could pass on my secret answer. Ask for it again.';

export function secretQuestionsOf(request: Request): Question[] {
  return request.kind === 'question' ? request.questions.filter(({ secret }) => secret) : [];
}

/** The answer as it may be stored and shown. */
export function maskSecrets<Given extends Answer>(request: Request, answer: Given): Given {
  const masks = secretQuestionsOf(request).map(({ id }) => [id, [MASK]]);
  if (!masks.length || !answer.answers) return answer;
  return { ...answer, answers: { ...answer.answers, ...Object.fromEntries(masks) } };
}

/** A stored command is sent only if the runner missed the first. The agent must not wait for ever then. */
export function storableCommand(command: AgentCommand): AgentCommand {
  if (command.type !== 'answer' || !command.secret) return command;
  return { type: 'answer', requestId: command.requestId, answer: { decision: 'deny', message: LOST } };
}
