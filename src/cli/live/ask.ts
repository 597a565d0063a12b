import type { Answer, Question, Request } from '../../protocol/records.ts';
import { grantOf } from '../render/requests.ts';
import type { Dialog, Option } from '../terminal/dialog.ts';
import { oneLine } from '../text/clean.ts';
import { excerpt } from '../text/format.ts';

const OWN_WORDS = Symbol('own words');

export async function ask(dialog: Dialog, request: Request, signal: AbortSignal): Promise<Answer> {
  if (request.kind === 'question') {
    const answers: [string, string[]][] = [];
    for (const question of request.questions) answers.push([question.id, await askQuestion(dialog, question, signal)]);
    return { answers: Object.fromEntries(answers) };
  }
  const isPlan = request.kind === 'plan';
  const options: Option<Answer | typeof OWN_WORDS>[] = [
    ...allowOptions(request),
    { label: isPlan ? 'Reject' : 'Deny', value: { decision: 'deny' } },
    { label: isPlan ? 'Ask for changes' : 'Deny, and say what to do instead', value: OWN_WORDS },
  ];
  for (;;) {
    const title = isPlan ? 'Go ahead with this plan?' : excerpt(`Allow? ${request.command ?? request.title}`);
    const choice = await dialog.choose(title, options, signal);
    if (choice !== OWN_WORDS) return choice;
    const message = await dialog.input('What should the agent do?', signal);
    if (message) return { decision: 'deny', message };
  }
}

function allowOptions(request: Exclude<Request, { kind: 'question' }>): Option<Answer>[] {
  if (request.kind === 'approval') {
    const once: Option<Answer> = { label: 'Allow once', value: { decision: 'allow' } };
    if (!request.always) return [once];
    return [once, { label: 'Always allow', hint: grantOf(request.always), value: { decision: 'allow_always' } }];
  }
  if (!request.modes.length) return [{ label: 'Approve', value: { decision: 'allow' } }];
  return request.modes.map(({ id, label, description }) => ({
    label: `Approve: ${oneLine(label)}`,
    hint: oneLine(description ?? ''),
    value: { decision: 'allow', mode: id },
  }));
}

async function askQuestion(dialog: Dialog, question: Question, signal: AbortSignal): Promise<string[]> {
  const title = oneLine(question.text);
  const { default: preset = [] } = question;
  const presetWords = preset.filter((text) => !question.options.some(({ label }) => label === text)).join(', ');
  const options: Option<string | typeof OWN_WORDS>[] = [
    ...question.options.map(({ label, description }) => ({
      label: oneLine(label),
      hint: oneLine(description ?? ''),
      value: label,
      preset: preset.includes(label),
    })),
  ];
  if (!question.optionsOnly)
    options.push({ label: 'Something else', hint: oneLine(presetWords), value: OWN_WORDS, preset: presetWords !== '' });
  const choose = async (): Promise<(string | typeof OWN_WORDS)[]> => {
    if (!question.options.length) return [OWN_WORDS];
    return question.multiple
      ? dialog.chooseMany(title, options, signal)
      : [await dialog.choose(title, options, signal)];
  };
  for (;;) {
    const chosen = await choose();
    const labels = chosen.filter((choice) => choice !== OWN_WORDS);
    if (labels.length === chosen.length) return labels;
    const words = await dialog.input(title, signal, presetWords, question.secret);
    if (words) return [...labels, words];
  }
}
