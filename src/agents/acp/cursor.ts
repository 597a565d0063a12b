// Handles Cursor's own methods, as its ACP guide describes them.

import { type Fields, list, string } from '../common/fields.ts';
import { oneLine } from '../common/one-line.ts';
import type { AgentRequest } from '../common/request.ts';

export function cursorQuestionOf(params: Fields): AgentRequest {
  const asked = list(params.questions).map(({ id, prompt, options, allowMultiple }) => ({
    id: String(id),
    text: string(prompt) ?? '',
    multiple: allowMultiple === true,
    options: list(options).map((option) => ({ id: option.id, label: String(option.label) })),
  }));
  const questions = asked.map((one) => ({ ...one, options: one.options.map(({ label }) => ({ label })) }));
  return {
    request: { kind: 'question', title: oneLine(string(params.title) ?? asked[0]?.text ?? ''), questions },
    reply({ decision, message, answers = {} }) {
      if (decision === 'deny') return { outcome: { outcome: 'skipped', reason: message } };
      const chosen = asked.map(({ id, options }) => ({
        questionId: id,
        selectedOptionIds: (answers[id] ?? []).map((given) => options.find(({ label }) => label === given)?.id),
      }));
      if (chosen.every(({ selectedOptionIds }) => !selectedOptionIds.includes(undefined)))
        return { outcome: { outcome: 'answered', answers: chosen } };
      // Cursor has no field for a custom answer, so it is sent as the reason for skipping the question.
      const reason = asked.map(({ id, text }) => `${text} ${answers[id]?.join(', ')}`).join('\n');
      return { outcome: { outcome: 'skipped', reason } };
    },
  };
}

export function cursorPlanOf({ name, plan }: Fields): AgentRequest {
  return {
    request: { kind: 'plan', title: oneLine(string(name) ?? 'Plan'), plan: string(plan) ?? '', modes: [] },
    reply: ({ decision, message }) => ({
      outcome: decision === 'deny' ? { outcome: 'rejected', reason: message } : { outcome: 'accepted' },
    }),
  };
}

export function mergedTodos(known: Fields[], { todos, merge }: Fields): Fields[] {
  return [...new Map([...(merge ? known : []), ...list(todos)].map((todo) => [todo.id, todo])).values()];
}
