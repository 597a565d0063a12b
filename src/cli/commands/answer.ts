import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import type { Answer, Question, Request } from '../../protocol/records.ts';
import { maskSecrets } from '../../protocol/secrets.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { currentState, namedThread, pick } from '../ids.ts';
import { grantOf, howToAnswer, requestLines } from '../render/requests.ts';
import { askingChildLines } from '../render/status.ts';
import { readSecrets } from '../terminal/secret.ts';
import { counted, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, report, unpainted } from '../text/output.ts';

type Id = string | undefined;

export function define(program: Command): void {
  add(program, 'allow [thread] [request]', 'allow an approval, or approve a plan', allow)
    .option('--always', 'also grant the rule that the request shows')
    .option('--mode <mode>', 'the permission mode to carry out a plan in')
    .option('-m, --message <text>', 'a note for the agent');
  add(program, 'deny [thread] [request]', 'deny an approval, a plan or a question', deny).option(
    '-m, --message <text>',
    'tell the agent what to do instead',
  );
  add(program, 'answer <thread>', "answer the agent's questions", answer)
    .argument('<answer...>', "one for each question: an option's number or label, several as 1,3, or your own words")
    .option('--request <request>', 'which request, if several are open');
}

async function allow(
  name: Id,
  prefix: Id,
  options: JsonOption & { always?: boolean; mode?: string; message?: string },
) {
  const found = await findRequest(name, prefix);
  const { request } = found;
  const { always, mode, message } = options;
  const rule = request.kind === 'approval' ? request.always : undefined;
  if (request.kind === 'question') throw wrongAnswerError(found, 'This is a question, so it takes an answer.');
  if (always && !rule) throw wrongAnswerError(found, 'This request offers no rule to allow always.');
  if (mode && (request.kind !== 'plan' || !request.modes.some(({ id }) => id === mode))) {
    throw wrongAnswerError(found, `This request offers no mode "${mode}".`);
  }
  const verdict = always && rule ? `Always allowed (${grantOf(rule)})` : 'Allowed';
  await submit(found, { decision: always ? 'allow_always' : 'allow', mode, message }, verdict, options);
}

async function deny(name: Id, prefix: Id, options: JsonOption & { message?: string }) {
  await submit(await findRequest(name, prefix), { decision: 'deny', message: options.message }, 'Denied', options);
}

async function answer(name: string, words: string[], options: JsonOption & { request?: string }) {
  const found = await findRequest(name, options.request);
  const { request } = found;
  if (request.kind !== 'question') throw wrongAnswerError(found, 'This is not a question, so allow or deny it.');
  const { questions } = request;
  const given = questions.length === 1 ? [words.join(' ')] : words;
  // Secrets are read from stdin, because an argument would stay in the shell's history and show in the process list.
  const unseen = questions.filter(({ secret }, index) => secret && given[index] === '-');
  const secrets = await readSecrets(unseen.map(({ text }) => text));
  const chosen = questions.map((question, index) => {
    const secret = secrets[unseen.indexOf(question)];
    return secret === undefined ? choicesIn(given[index] ?? '', question) : [secret].filter(Boolean);
  });
  if (given.length !== questions.length || chosen.some(({ length }) => !length)) {
    throw wrongAnswerError(found, `Give ${counted(questions.length, 'answer')}, in the order of the questions.`);
  }
  const answers = Object.fromEntries(questions.map(({ id }, index) => [id, chosen[index] ?? []]));
  const shown = Object.values(maskSecrets(request, { answers }).answers).flat();
  await submit(found, { answers }, `Answered "${excerpt(shown.join(', '))}"`, options);
}

/** Returns the options that the text names, or else the text. A label such as "2" wins over option number 2. */
function choicesIn(text: string, { options, multiple, default: preset = [] }: Question): string[] {
  if (!text.trim()) return preset;
  const labelOf = (word: string) =>
    options.find(({ label }) => label.toLowerCase() === word.toLowerCase())?.label ??
    (/^\d+$/.test(word) ? options[Number(word) - 1]?.label : undefined);
  const whole = labelOf(text.trim());
  if (whole !== undefined || !multiple) return [whole ?? text];
  const labels = text.split(',').map((word) => labelOf(word.trim()));
  return labels.every((label) => label !== undefined) ? [...new Set(labels)] : [text];
}

type Found = Awaited<ReturnType<typeof findRequest>>;

async function findRequest(name: Id, prefix: Id) {
  const { client, threadId } = await namedThread(name ?? (await waitingThread()));
  const thread = await currentState({ client, threadId });
  const below = thread.requests.length ? [] : askingChildLines(thread);
  if (below.length) throw new AfterturnError('not_found', ['This thread has no open request.', ...below].join('\n'));
  const request = pick<Request>(prefix, {
    noun: 'open request',
    entries: thread.requests,
    describe: ({ title }) => title,
    listedBy: `afterturn show ${shortId(threadId)}`,
  });
  return { client, threadId, request };
}

async function waitingThread(): Promise<string> {
  // The first page has every thread that is not idle.
  const { threads } = await (await daemon()).call('listThreads', { limit: 1 });
  return pick(undefined, {
    noun: 'thread that waits for an answer',
    entries: threads.filter(({ status }) => status === 'waiting'),
    describe: ({ title }) => title,
    listedBy: 'afterturn ls',
  }).id;
}

function wrongAnswerError({ request, threadId }: Found, reason: string): AfterturnError {
  const lines = [reason, ...requestLines(request, [], Infinity), ...howToAnswer(request, threadId)];
  return new AfterturnError('invalid_input', unpainted(lines.join('\n')));
}

async function submit({ client, threadId, request }: Found, answer: Answer, verdict: string, options: JsonOption) {
  await client.call('answerRequest', { threadId, requestId: request.id, ...answer });
  const what = (request.kind === 'approval' && request.command) || request.title;
  report(
    options,
    { threadId, requestId: request.id, answer: maskSecrets(request, answer) },
    `${verdict}: ${excerpt(what, 200)}`,
  );
}
