// What the user decided on a request, as the timeline keeps and words it.

import type { Decision, Request } from './records.ts';
import { firstChars } from './text.ts';

const MAX_TEXT_CHARS = 2000;

const cut = (text: string) => (text.length > MAX_TEXT_CHARS ? `${firstChars(text, MAX_TEXT_CHARS)}…` : text);

/** What it asks, for where only one line is shown. */
export function gistOf(request: Request): string {
  const command = request.kind === 'approval' && request.command;
  return command && !request.title.includes(command) ? `${request.title}: ${command}` : request.title;
}

/** Absent for an approval that was simply allowed: that the call ran says so. */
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

/** All of it but the outcome. */
export function detailLines({ answers = [], mode, note }: Decision, who = 'You'): string[] {
  return [
    ...answers.map(({ question, answer }) => `${question} → ${answer}`),
    ...(mode ? [`Mode: ${mode}`] : []),
    ...(note ? [`${who} said: ${note}`] : []),
  ];
}

function verdictOn(request: Request, { outcome }: Decision): string {
  if (request.kind === 'plan') return outcome === 'denied' ? 'You did not approve the plan.' : 'You approved the plan.';
  if (outcome === 'answered') return 'You answered:';
  return `You ${request.kind === 'question' ? 'declined to answer' : outcome}: ${cut(gistOf(request))}`;
}

/** Stands in the timeline for a decision that has no tool call to be shown on. */
export function noticeOf(request: Request, decision: Decision) {
  const text = [verdictOn(request, decision), ...detailLines(decision)].join('\n');
  const { id, taskId } = request;
  return { id: `decision-${id}`, taskId, kind: 'notice', level: 'info', status: 'completed', text } as const;
}
