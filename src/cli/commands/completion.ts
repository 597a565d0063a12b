// Shell completion. The scripts only ask `afterturn complete`, so they never go out of date.
import type { Command } from 'commander';
import { findDaemon } from '../../client/local.ts';
import { print } from '../text/output.ts';

const SCRIPTS = {
  bash: `_afterturn() {
  local IFS=$'\\n'
  COMPREPLY=($(afterturn complete -- "\${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null))
}
complete -o default -F _afterturn afterturn`,
  zsh: `_afterturn() {
  local -a found=(\${(f)"$(afterturn complete -- "\${(@)words[2,CURRENT]}" 2>/dev/null)"})
  (( $#found )) && compadd -a found || _files
}
compdef _afterturn afterturn`,
  fish: `function __afterturn_complete
  set -l current (commandline -ct)
  afterturn complete -- (commandline -opc)[2..] "$current" 2>/dev/null
end
complete -c afterturn -a '(__afterturn_complete)'`,
};
const ID_CHARS = 8;

export async function script(shell: keyof typeof SCRIPTS): Promise<void> {
  print(SCRIPTS[shell]);
}

/** The last word is the one being typed. */
export async function complete(program: Command, words: string[]): Promise<void> {
  const typed = words.at(-1) ?? '';
  const matches = (await candidates(program, words.slice(0, -1), typed)).filter((word) => word.startsWith(typed));
  if (matches.length) print(matches.join('\n'));
}

async function candidates(command: Command, before: string[], typed: string, given = 0): Promise<readonly string[]> {
  const help = command.createHelp();
  const [word, ...rest] = before;
  if (word === undefined) {
    const options = [...help.visibleOptions(command), ...help.visibleGlobalOptions(command)];
    if (typed.startsWith('-')) return [...new Set(options.flatMap(({ long }) => long ?? []))];
    const argument = command.registeredArguments[given];
    const subcommands = given ? [] : help.visibleCommands(command).map((subcommand) => subcommand.name());
    return [...subcommands, ...(argument?.argChoices ?? (await named(argument?.name())))];
  }
  const subcommand = given ? undefined : command.commands.find((known) => known.name() === word);
  if (subcommand) return candidates(subcommand, rest, typed);
  const option = command.options.find(({ long, short }) => word === long || word === short);
  if (!option?.required) return candidates(command, rest, typed, word.startsWith('-') ? given : given + 1);
  return rest.length ? candidates(command, rest.slice(1), typed, given) : (option.argChoices ?? named(option.name()));
}

/** Pressing Tab never starts a daemon. */
async function named(kind: string | undefined): Promise<string[]> {
  const client = kind === 'thread' || kind === 'agent' ? await findDaemon() : undefined;
  if (!client) return [];
  if (kind === 'agent')
    return (await client.call('listAgents')).agents.flatMap(({ name, scripted }) => (scripted ? [] : name));
  return ['last', ...(await client.call('listThreads')).threads.map(({ id }) => id.slice(0, ID_CHARS))];
}
