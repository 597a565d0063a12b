// Turns the user's answer to a request into the decision that the timeline stores and shows.

import type { Decision, Request } from './records.ts';
import { firstChars } from './text.ts';
import { t } from './wording.ts';

const MAX_TEXT_CHARS = 2000;

const cut = (text: string) => (text.length > MAX_TEXT_CHARS ? `${firstChars(text, MAX_TEXT_CHARS)}…` : text);

/** Summarizes a request, for places that show only one line. */
export function requestSummary(request: Request): string {
  const command = request.kind === 'approval' && request.command;
  return command && !request.title.includes(command) ? `${request.title}: ${command}` : request.title;
}

/** Returns nothing for an approval that was allowed without a note, because the tool call itself shows that it ran. */
export function decisionOf(request: Request): Decision | undefined {
  const { answer } = request;
  if (!answer) return undefined;
  const note = cut(answer.message?.trim() ?? '') || undefined;
  if (answer.decision === 'deny') return { outcome: 'denied', note };
  switch (request.kind) {
    case 'approval':
      return note ? { outcome: 'allowed', note } : undefined;
    case 'plan':
      return { outcome: 'approved', mode: request.modes.find(({ id }) => id === answer.mode)?.label, note };
    case 'question': {
      const given = new Map(Object.entries(answer.answers ?? {}));
      const answers = request.questions.map(({ id, text }) => ({
        question: cut(text),
        answer: cut(given.get(id)?.join(', ') ?? ''),
      }));
      return { outcome: 'answered', answers, note };
    }
  }
}

/** The lines that describe a decision's answers, mode and note. The outcome is not among them. */
export function detailLines({ answers = [], mode, note }: Decision, who?: string): string[] {
  return [
    ...answers.map(({ question, answer }) => `${question} → ${answer}`),
    ...(mode ? [t('Mode: {mode}', { mode })] : []),
    ...(note ? [who ? t('{who} said: {note}', { who, note }) : t('You said: {note}', { note })] : []),
  ];
}

function verdictOn(request: Request, { outcome }: Decision): string {
  if (request.kind === 'plan') return outcome === 'denied' ? 'You did not approve the plan.' : 'You approved the plan.';
  if (outcome === 'answered') return 'You answered:';
  return `You ${request.kind === 'question' ? 'declined to answer' : outcome}: ${cut(requestSummary(request))}`;
}

/** Builds a notice for the timeline, for a decision that has no tool call to be shown on. */
export function noticeOf(request: Request, decision: Decision) {
  const text = [verdictOn(request, decision), ...detailLines(decision)].join('\n');
  const { id, taskId } = request;
  return { id: `decision-${id}`, taskId, kind: 'notice', level: 'info', status: 'completed', text } as const;
}
