import { File, SquareSlash } from 'lucide-react';
import type { Catalog } from '../../protocol/agents.ts';
import type { SavedPrompt } from '../../protocol/prompts.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { promptOption } from '../prompts/option.tsx';
import { baseName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches, type Option } from '../ui/Options.tsx';

const MAX_OPTIONS = 30;
const MAX_PROMPTS = 200;

interface Sources {
  cwd?: string;
  commands: Catalog['commands'];
  prompts: SavedPrompt[];
  /** The commands or the prompts are still loading. */
  isLoading: boolean;
  /** Replaces the `length` characters before the caret with `text`. */
  replace(length: number, text: string): void;
}

interface Completions {
  options: Option[];
  /** The listed files are still the results for an earlier query. */
  isPending?: boolean;
}

/** Returns the slash commands, saved prompts or files that complete the text before the caret. */
export function useCompletions(beforeCaret: string, sources: Sources): Completions {
  const { cwd, commands, prompts, isLoading, replace } = sources;
  const command = /^\/(\S*)$/.exec(beforeCaret)?.[1];
  const file = /(?:^|\s)@(\S{0,200})$/.exec(beforeCaret.slice(-202))?.[1];
  const found = useAsync(
    () => (file === undefined || !cwd ? undefined : client.call('findFiles', { cwd, q: file, ...onShownMachine() })),
    [cwd, file],
  );
  const completing = (word: string, text: string) => {
    const pick = () => replace(word.length + 1, `${text} `);
    return { id: text, pick, complete: pick };
  };

  if (command !== undefined) {
    const starts = (name: string) => Number(name.startsWith(command)) + Number(name === command);
    // The sort is stable, so of equal names the agent's command comes first, and the project's prompt last.
    // A lone slash lists the prompts first, because an agent has more commands than are shown.
    const options = (command ? [...commands, ...prompts] : [...prompts, ...commands])
      .filter(({ name }) => matches(command, name))
      .sort((a, b) => starts(b.name) - starts(a.name))
      .slice(0, MAX_OPTIONS + Math.min(prompts.length, MAX_PROMPTS))
      .map((entry): Option => {
        if ('scope' in entry) {
          const option = promptOption(entry, (text) => replace(command.length + 1, text));
          return { ...option, complete: option.pick };
        }
        const { name, description, argumentHint } = entry;
        const detail = [description, argumentHint].filter(Boolean).join(' · ');
        return { ...completing(command, `/${name}`), icon: SquareSlash, label: `/${name}`, detail };
      });
    return { options, isPending: isLoading };
  }
  if (file === undefined) return { options: [] };
  const options = (found.value?.files ?? []).slice(0, MAX_OPTIONS).map((path) => ({
    ...completing(file, /\s/.test(path) ? `@"${path}"` : `@${path}`),
    icon: File,
    label: baseName(path),
    detail: path.slice(0, path.lastIndexOf(baseName(path))),
  }));
  return { options, isPending: found.loading };
}
