import { usableText } from '../../client/saved-prompts.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { client, useMachine } from '../connection/daemon.ts';
import { useAsync } from '../ui/hooks.ts';

/** Loads the prompts each time that they become wanted, so that they are those of the files as they are. */
export function useSavedPrompts(cwd: string | undefined, isWanted = true, version?: unknown) {
  const machine = useMachine();
  const { value, error } = useAsync(
    () => (isWanted ? client.call('listSavedPrompts', { cwd, machine }) : undefined),
    [cwd, machine, isWanted, version],
  );
  const { prompts = [], problems = [] } = value ?? {};
  return { prompts, problem: error ?? problems[0], isPending: isWanted && !value && !error };
}

/** If the text starts with `/name` of one of the prompts, returns it with that prompt's text in place of the name. */
export function expanded(text: string, prompts: SavedPrompt[]): string | undefined {
  const [word = ''] = text.split(/\s/, 1);
  const prompt = prompts.find(({ name }) => `/${name}` === word);
  // A prompt that starts with its own name would be expanded again at each try to send it.
  return prompt && !text.startsWith(prompt.text.trim()) ? usableText(prompt) + text.slice(word.length) : undefined;
}
