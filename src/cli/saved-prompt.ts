import { type PromptPlace, usableText } from '../client/saved-prompts.ts';
import { AfterturnError } from '../protocol/errors.ts';
import type { SavedPrompt } from '../protocol/prompts.ts';
import { daemon } from './daemon.ts';
import { CommandError } from './exit.ts';
import type { AskOptions } from './terminal/keyboard.ts';
import { clean, oneLine } from './text/clean.ts';
import { note } from './text/output.ts';

export interface SavedOptions extends AskOptions {
  saved?: string;
  yes?: boolean;
}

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

/** Puts the prompt that `--saved` names before the typed text. */
export async function withSaved(text: string, options: SavedOptions, place: PromptPlace): Promise<string> {
  if (options.saved === undefined) return text;
  const prompt = await findPrompt(options.saved, place);
  if (prompt.scope === 'project') await requireAgreement(prompt, options);
  return [usableText(prompt), text].filter(Boolean).join('\n\n');
}

/** Anyone who can commit may have changed the text, and the agent takes it as the user's own words. */
async function requireAgreement(prompt: SavedPrompt, options: SavedOptions): Promise<void> {
  const lines = clean(usableText(prompt)).split('\n');
  const about = [`The project's prompt ${prompt.name}:`, ...lines.map((line) => `  ${line}`)];
  if (options.yes) return note(about);
  const { confirm } = await import('./terminal/confirm.ts');
  const agrees = await confirm(options, about, 'Send it?', 'Send it');
  if (agrees === undefined) throw new AfterturnError('invalid_input', [...about, 'Add --yes to send it.'].join('\n'));
  if (!agrees) throw new CommandError('stopped', 'Nothing was sent.');
}
