import { File, SquareSlash } from 'lucide-react';
import type { Catalog } from '../../protocol/agents.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { baseName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { matches, type Option } from '../ui/Options.tsx';

const MAX_OPTIONS = 30;

interface Sources {
  cwd?: string;
  commands: Catalog['commands'];
  /** Replaces the `length` characters before the caret with `text`. */
  replace(length: number, text: string): void;
}

interface Completions {
  options: Option[];
  /** The listed files are still the results for an earlier query. */
  isPending?: boolean;
}

/** Returns the slash commands or files that complete the text before the caret. */
export function useCompletions(beforeCaret: string, { cwd, commands, replace }: Sources): Completions {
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
    const options = commands
      .filter(({ name }) => matches(command, name))
      .sort((a, b) => starts(b.name) - starts(a.name))
      .slice(0, MAX_OPTIONS)
      .map(({ name, description, argumentHint }) => ({
        ...completing(command, `/${name}`),
        icon: SquareSlash,
        label: `/${name}`,
        detail: [description, argumentHint].filter(Boolean).join(' · '),
      }));
    return { options };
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
