// Checks the user's answer to a request, shows it in the timeline, and passes it to the agent with the user's note.
import { decisionOf, noticeOf, requestSummary } from '../protocol/decisions.ts';
import { AfterturnError } from '../protocol/errors.ts';
import { type Decided, withoutMentions } from '../protocol/events.ts';
import type { Answer, Request } from '../protocol/records.ts';
import { maskSecrets } from '../protocol/secrets.ts';
import { isConsent, takeConsent } from './consent.ts';
import type { Draft } from './draft.ts';
import { addItem } from './items.ts';
import { sendFirst } from './queue.ts';
import { closeRequest } from './requests.ts';
import { answerRunRequest, isRunRequest } from './run-request.ts';
import { isTriggerRequest } from './status.ts';
import { answerTriggerRequest } from './triggers.ts';

export function answerRequest(draft: Draft, id: string, given: Answer): void {
  const request = draft.find('request', id);
  if (!request) throw new AfterturnError('not_found', `This thread has no request ${id}.`);
  if (request.status !== 'open')
    throw new AfterturnError('already_closed', `That request was already ${request.status}.`);
  const answer = { ...checked(request, given), message: given.message?.trim() || undefined };
  const shown = maskSecrets(request, answer);
  closeRequest(draft, request, 'answered', shown);
  if (isConsent(id)) return takeConsent(draft, id, answer);
  showDecision(draft, { ...request, answer: shown });
  if (isTriggerRequest(request) || isRunRequest(request)) {
    // The host asked, so no agent waits for this answer.
    if (answer.message) sendFirst(draft, `${leadOfNote(request, answer)}\n\n${answer.message}`);
    if (isRunRequest(request)) return answerRunRequest(draft, request, answer);
    return answerTriggerRequest(draft, request.taskId, answer);
  }
  const command = { type: 'answer', requestId: id, secret: shown === answer ? undefined : true } as const;
  const { carriesNote = answer.decision === 'deny' ? 'always' : 'never' } = request;
  if (!answer.message || carriesNote === 'always') return draft.command({ ...command, answer });
  // The note goes before the answer, so that an agent that can be steered has read it when it continues.
  sendFirst(draft, `${leadOfNote(request, answer)}\n\n${answer.message}`);
  draft.command({ ...command, answer: { ...answer, message: undefined } });
}

function showDecision(draft: Draft, request: Request): void {
  const decision = decisionOf(request);
  if (!decision) return;
  const item = request.itemId ? draft.find('item', request.itemId) : undefined;
  if (item?.kind === 'tool') draft.put('item', { ...item, decision });
  else addItem(draft, noticeOf(request, decision), { atOnce: true });
}

/** The first line of a note's message. It also keeps the agent from reading the note as a slash command. */
function leadOfNote(request: Request, { decision }: Decided): string {
  if (request.kind === 'plan')
    return `I ${decision === 'deny' ? 'did not approve' : 'approved'} your plan, with this note:`;
  const verb = decision === 'deny' ? 'denied' : request.kind === 'question' ? 'answered' : 'allowed';
  // Agents read a file that a user's message mentions with @. The agent wrote this text, so its mentions are removed.
  return `I ${verb} your request (${withoutMentions(requestSummary(request))}), with this note:`;
}

function checked(request: Request, answer: Answer): Decided {
  const refuse = (message: string) => new AfterturnError('invalid_input', message);
  const decision = answer.decision ?? (request.kind === 'question' && answer.answers ? 'allow' : undefined);
  if (!decision)
    throw refuse(
      request.kind === 'question' ? 'Give answers, or deny the question.' : 'Give a decision: allow or deny.',
    );
  if (decision === 'deny') return { decision };
  if (decision === 'allow_always' && (request.kind !== 'approval' || !request.always)) {
    throw refuse('This request offers no lasting rule. Allow it once, or deny it.');
  }
  switch (request.kind) {
    case 'approval':
      return { decision };
    case 'plan': {
      const modes = request.modes.map((mode) => mode.id);
      if (answer.mode && !modes.includes(answer.mode))
        throw refuse(`This plan cannot go on in mode "${answer.mode}". Choose one of: ${modes.join(', ')}.`);
      return { decision, mode: answer.mode ?? modes[0] };
    }
    case 'question': {
      const given = new Map(Object.entries(answer.answers ?? {}));
      for (const question of request.questions) {
        const count = given.get(question.id)?.filter((text) => text.trim()).length ?? 0;
        if (count === 0)
          throw refuse(`"${question.text}" (id ${question.id}) has no answer. Answer every question, or deny.`);
        if (count > 1 && !question.multiple) throw refuse(`"${question.text}" takes one answer.`);
      }
      return { decision, answers: answer.answers };
    }
  }
}
