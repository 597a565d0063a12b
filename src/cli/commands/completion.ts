// The completion scripts only call `afterturn complete`, so they never go out of date.

import { Argument, type Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { findDaemon } from '../../client/local.ts';
import { add, defaultOf, subcommandOf } from '../grammar.ts';
import { shortId } from '../text/format.ts';
import { print } from '../text/output.ts';

const SCRIPTS = {
  bash: `_afterturn() {
  local IFS=$'\\n'
  COMPREPLY=($(afterturn complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
  [[ $COMP_WORDBREAKS != *=* ]] || COMPREPLY=("\${COMPREPLY[@]#*=}")
}
complete -o default -F _afterturn afterturn`,
  zsh: `_afterturn() {
  local -a found=(\${(f)"$(afterturn complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) && compadd -a found || _files
}
compdef _afterturn afterturn`,
  fish: `function __afterturn_complete
  set -l current (commandline -ct)
  afterturn complete -- (commandline -opc)[2..] "$current" 2>/dev/null | string match '*'
  or __fish_complete_path "$current"
end
complete -c afterturn -f -a '(__afterturn_complete)'`,
};

export function define(program: Command): void {
  add(program, 'completion', 'print the completion script of a shell', script).addArgument(
    new Argument('<shell>').choices(['bash', 'zsh', 'fish']),
  );
  add(program, 'complete [words...]', '', (words: string[]) => complete(program, words), { hidden: true });
}

async function script(shell: keyof typeof SCRIPTS): Promise<void> {
  print(SCRIPTS[shell]);
}

/** Prints the completions of the last word, which is the one being typed. */
async function complete(program: Command, words: string[]): Promise<void> {
  const before = rejoined(words);
  const last = before.pop() ?? '';
  const [lead = '', option] = /^(--[^=]+)=/.exec(last) ?? [];
  const typed = last.slice(lead.length);
  const found = await candidates(program, option ? [...before, option] : before, typed);
  print([...new Set(found)].filter((word) => word.startsWith(typed)).map((word) => lead + word));
}

/** Bash splits `--option=value` into three words, so they are joined again. */
function rejoined(words: string[]): string[] {
  return words
    .join('\0')
    .replaceAll(/\0=(\0|$)/g, '=')
    .split('\0');
}

async function candidates(command: Command, before: string[], typed: string, given = 0): Promise<readonly string[]> {
  const [word, ...rest] = before;
  const implied = defaultOf.get(command);
  if (word === undefined)
    return [...(await offeredBy(command, typed, given)), ...(implied ? await offeredBy(implied, typed, given) : [])];
  const subcommand = subcommandOf(command, word);
  if (subcommand) return candidates(word === 'help' ? command : subcommand, rest, typed);
  if (implied) return candidates(implied, before, typed);
  const option = command.options.find(({ long, short }) => word === long || word === short);
  if (!option?.required) return candidates(command, rest, typed, word.startsWith('-') ? given : given + 1);
  return rest.length ? candidates(command, rest.slice(1), typed, given) : (option.argChoices ?? named(option.name()));
}

async function offeredBy(command: Command, typed: string, given: number): Promise<readonly string[]> {
  const help = command.createHelp();
  if (typed.startsWith('-'))
    return [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)].flatMap(({ long }) => long ?? []);
  const last = command.registeredArguments.at(-1);
  const argument = command.registeredArguments[given] ?? (last?.variadic ? last : undefined);
  const subcommands = given ? [] : help.visibleCommands(command).map((subcommand) => subcommand.name());
  return [...subcommands, ...(argument?.argChoices ?? (await named(argument?.name())))];
}

const NAMES: Record<string, (client: Client) => Promise<string[]>> = {
  agent: async (client) =>
    (await client.call('listAgents')).agents.flatMap(({ name, scripted }) => (scripted ? [] : name)),
  machine: async (client) => (await client.call('listMachines')).machines.map(({ name }) => name),
  thread: async (client) => ['last', ...(await client.call('listThreads')).threads.map(({ id }) => shortId(id))],
};

/** Pressing Tab never starts a daemon. */
async function named(kind = ''): Promise<string[]> {
  const list = NAMES[kind];
  const client = list && (await findDaemon());
  return client ? list(client) : [];
}
