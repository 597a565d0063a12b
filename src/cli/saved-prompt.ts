import { type PromptPlace, usableText } from '../client/saved-prompts.ts';
import { AfterturnError } from '../protocol/errors.ts';
import type { SavedPrompt } from '../protocol/prompts.ts';
import { daemon } from './daemon.ts';
import { clean, oneLine } from './text/clean.ts';
import { note } from './text/output.ts';

const PROJECT = 'project:';

/** A project's prompt always has a prefix, so that a repository can never supply one that the user did not ask for. */
export const fullName = ({ name, scope }: SavedPrompt) => (scope === 'project' ? PROJECT + name : name);

export function nameAndScope(given: string): Omit<SavedPrompt, 'text'> {
  return given.startsWith(PROJECT)
    ? { name: given.slice(PROJECT.length), scope: 'project' }
    : { name: given, scope: 'user' };
}

export async function findPrompt(given: string, { cwd, machine }: PromptPlace): Promise<SavedPrompt> {
  const { prompts, problems } = await (await daemon()).call('listSavedPrompts', { cwd, machine });
  const found = prompts.find((prompt) => fullName(prompt) === given);
  if (found) return found;
  const other = prompts.find(({ name }) => name === nameAndScope(given).name);
  const advice = other ? `Did you mean ${fullName(other)}?` : '`afterturn prompt` lists them.';
  throw new AfterturnError(
    'not_found',
    [`No saved prompt is named ${oneLine(given)}. ${advice}`, ...problems].join('\n'),
  );
}

/** Puts the prompt that `--saved` names before the typed text. A project's is printed, since others can change it. */
export async function withSaved(text: string, given: string | undefined, place: PromptPlace): Promise<string> {
  if (given === undefined) return text;
  const prompt = await findPrompt(given, place);
  if (prompt.scope === 'project') note(`The project's prompt ${prompt.name}:`, clean(usableText(prompt)));
  return [usableText(prompt), text].filter(Boolean).join('\n\n');
}
