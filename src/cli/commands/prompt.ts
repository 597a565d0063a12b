import type { Command } from 'commander';
import { changePrompt, usableText } from '../../client/saved-prompts.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { daemon } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { namedThread, placeOf } from '../ids.ts';
import { readText } from '../message.ts';
import { findPrompt, fullName, nameAndScope } from '../saved-prompt.ts';
import { clean, oneLine } from '../text/clean.ts';
import { clockTime, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { reportList } from '../text/table.ts';

interface Options extends JsonOption {
  cwd?: string;
  machine?: string;
  replace?: true;
}

export function define(program: Command): void {
  const group = addGroup(program, 'prompt', "saved prompts; a project's is named project:NAME");
  const commands = [
    add(group, 'list', "list your own and this project's (the default)", list, { isDefault: true }).alias('ls'),
    add(group, 'show <name>', 'print its text', show),
    add(group, 'save <name> [text...]', 'save this text, or the piped input', save).option(
      '--replace',
      'replace the prompt that has this name',
    ),
    add(group, 'delete <name>', 'delete it', remove).alias('rm'),
  ];
  for (const command of commands)
    command.option('-C, --cwd <folder>', "the project's folder").option('--machine <name>', 'on another machine');
  add(group, 'history [thread]', "list what you have sent lately, this thread's first", history);
}

/** On another machine, the user's own prompts need no folder. */
function placeFrom({ cwd, machine }: Options, name = '') {
  return machine && !cwd && nameAndScope(name).scope === 'user' ? { machine } : placeOf(cwd, machine);
}

async function list(options: Options): Promise<void> {
  const listed = await (await daemon()).call('listSavedPrompts', placeFrom(options));
  await reportList(options, listed, {
    header: ['NAME', 'TEXT'],
    rows: listed.prompts.map((prompt) => [fullName(prompt), excerpt(usableText(prompt), 200)]),
    empty: 'No prompt is saved. Add one with `afterturn prompt save NAME TEXT`.',
  });
  if (!options.json) note(listed.problems.map(oneLine));
}

async function show(name: string, options: Options): Promise<void> {
  const prompt = await findPrompt(name, placeFrom(options, name));
  report(options, prompt, clean(usableText(prompt)));
}

async function save(name: string, words: string[], options: Options): Promise<void> {
  const prompt = { ...nameAndScope(name), text: await readText(words) };
  const [client, place] = [await daemon(), placeFrom(options, name)];
  const old = (await client.call('listSavedPrompts', place)).prompts.find((each) => fullName(each) === name);
  if (old && !options.replace)
    throw new AfterturnError('invalid_input', `${name} exists already. Choose another name, or add --replace.`);
  const { file } = await changePrompt(client, place, old, prompt);
  report(options, prompt, `Saved ${name} in ${oneLine(file)}.`);
}

async function remove(name: string, options: Options): Promise<void> {
  const place = placeFrom(options, name);
  const prompt = await findPrompt(name, place);
  await changePrompt(await daemon(), place, prompt);
  report(options, prompt, `Deleted ${name}.`);
}

async function history(name: string | undefined, options: JsonOption): Promise<void> {
  const thread = name === undefined ? undefined : (await namedThread(name)).summary;
  const listed = await (await daemon()).call('listRecentPrompts', { thread: thread?.id, machine: thread?.machine });
  await reportList(options, listed, {
    header: ['THREAD', 'SENT', 'TEXT'],
    rows: listed.prompts.map(({ threadId, at, text }) => [
      paint.dim(shortId(threadId)),
      clockTime(at),
      excerpt(text, 200),
    ]),
    empty: 'You have sent nothing yet.',
  });
}
