import type { Decided, NewRequest } from '../../protocol/events.ts';

type WithoutIds<Request> = Request extends unknown ? Omit<Request, 'id' | 'taskId' | 'itemId'> : never;

/** A request from the agent to the user, with a function that turns the user's answer into the agent's format. */
export interface AgentRequest {
  request: WithoutIds<NewRequest>;
  /** Returns the reply for the agent, or a string that says why the answer is invalid. The user is then asked again. */
  reply(answer: Decided): object | string;
}

/** Returns the request again, with the problem stated first and the user's previous answers as the defaults. */
export function withProblem({ request }: AgentRequest, problem: string, { answers }: Decided): AgentRequest['request'] {
  const title = `${problem} ${request.title}`;
  if (request.kind !== 'question') return { ...request, title };
  const questions = request.questions.map((question, at) => ({
    ...question,
    text: at ? question.text : `${problem}\n${question.text}`,
    default: answers?.[question.id],
  }));
  return { ...request, title, questions };
}
