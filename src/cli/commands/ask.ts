import { randomUUID } from 'node:crypto';
import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { clean } from '../text/clean.ts';
import { type JsonOption, report } from '../text/output.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

const KINDS = new Map([
  ['commit', 'commit'],
  ['pr', 'pull_request'],
  ['title', 'title'],
] as const);
const INTERRUPTED_EXIT_CODE = 130;

type Named = Awaited<ReturnType<typeof namedThread>>;

export function define(program: Command): void {
  const trustFlag = ['--trust', 'trust the folder without asking'] as const;
  add(program, 'ask <thread> <text...>', 'ask a side question, which stays out of the conversation', ask).option(
    ...trustFlag,
  );
  add(program, 'draft <what> [thread] [path...]', 'have the agent draft the text of a commit, pr or title', draft)
    .option('--base <branch>', 'for pr: the branch to merge into')
    .option(...trustFlag);
}

/** Ctrl+C cancels the question, so that it stops costing money. */
function cancellable<Result>(named: Named, options: TrustOptions, call: (id: string) => Promise<Result>) {
  const { client, threadId, summary } = named;
  return withTrust(client, summary, options, async () => {
    const questionId = randomUUID();
    const exit = () => process.exit(INTERRUPTED_EXIT_CODE);
    const cancel = () => void client.call('cancelQuestion', { threadId, questionId }).then(exit, exit);
    process.once('SIGINT', cancel);
    try {
      return await call(questionId);
    } finally {
      process.off('SIGINT', cancel);
    }
  });
}

async function ask(name: string, words: string[], options: TrustOptions & JsonOption): Promise<void> {
  const named = await namedThread(name);
  const { client, threadId } = named;
  const text = words.join(' ');
  const answered = await cancellable(named, options, (id) => client.call('askQuestion', { threadId, id, text }));
  report(options, answered, clean(answered.answer));
}

async function draft(
  what: string,
  name: string | undefined,
  paths: string[],
  options: TrustOptions & { base?: string },
) {
  const kind = KINDS.get(what as 'commit');
  if (!kind) throw new AfterturnError('invalid_input', `The agent can draft a commit, pr or title, not "${what}".`);
  const named = await namedThread(name);
  const input = { threadId: named.threadId, kind, paths: paths.length ? paths : undefined, base: options.base };
  const drafted = await cancellable(named, options, (id) => named.client.call('draftText', { ...input, id }));
  report(options, drafted, clean(`${drafted.title}\n\n${drafted.body}`.trim()));
}
