// Helpers that command files use to define their commands, and the handling of help and usage errors.
import type { Command, CommandOptions } from 'commander';
import { AfterturnError } from '../protocol/errors.ts';

type Handler = (...args: never[]) => unknown;

const USAGE_EXIT = 2;
const THREAD_NAME = /^(last|[\da-f-]+)$/i;

/** The help text of each argument, which means the same in every command that has it. */
const ARGUMENTS: Record<string, string> = {
  thread: 'the start of its id, or `last` for the latest thread in this folder',
  task: 'the start of its id, as `afterturn tasks` lists it',
  request: 'the start of its id, if several are open',
  message: 'the start of its id, as `afterturn queue` lists it',
  schedule: 'the start of its id, as `afterturn schedule` lists it',
  session: 'a part of its id, as `afterturn import` lists it',
  device: 'its name or the start of its id, as `afterturn device` lists them',
  turn: 'its number or the start of its id, as `afterturn turns` lists them (default: the last)',
  prompt: 'the message; piped input is added to it',
  path: 'relative to the root of the checkout',
};

/** The subcommand that a group runs when none is named. */
export const defaultOf = new WeakMap<Command, Command>();

/** Adds a command. Its handler receives the arguments, followed by one object with its own and the global options. */
export function add(parent: Command, usage: string, summary: string, handler: Handler, how?: CommandOptions): Command {
  const command = throwOnUsageError(parent.command(usage, how).description(summary));
  for (const argument of command.registeredArguments) argument.description = ARGUMENTS[argument.name()] ?? '';
  if (how?.isDefault) defaultOf.set(parent, command);
  return command.action(async () => {
    await Reflect.apply(handler, undefined, [...command.processedArgs, command.optsWithGlobals()]);
  });
}

/** Adds a command with subcommands. A mistyped subcommand is refused, not passed to the default one. */
export function addGroup(parent: Command, name: string, summary: string): Command {
  return throwOnUsageError(parent.command(name).description(summary)).hook('preSubcommand', (group, chosen) => {
    const [word, next] = group.args;
    const [takes] = chosen.registeredArguments;
    if (!word || word.startsWith('-') || subcommandOf(group, word) || takes?.variadic) return;
    if (!takes || !THREAD_NAME.test(word) || (next && !next.startsWith('-'))) throw unknownCommand(group, word);
  });
}

/** Makes usage errors throw like any other error, so that `--json` applies to them too. */
export function throwOnUsageError(command: Command): Command {
  return command.configureOutput({ outputError() {} }).exitOverride(({ code, exitCode, message }) => {
    if (!exitCode || code === 'commander.help') process.exit(exitCode && USAGE_EXIT);
    const trouble = message.replace(/^error: /, '');
    throw new AfterturnError('invalid_input', `${trouble}\nSee \`${pathOf(command)} --help\`.`);
  });
}

export function subcommandOf(group: Command, word: string): Command | undefined {
  return group.commands.find((command) => command.name() === word || command.aliases().includes(word));
}

export function explain(group: Command, [word, ...rest]: string[]): void {
  if (word === undefined) return group.help();
  const command = subcommandOf(group, word);
  if (!command) throw unknownCommand(group, word);
  explain(command, command.commands.length ? rest : []);
}

/** Formats a command's name and arguments for the list of commands in the help. */
export function termOf(command: Command): string {
  const words = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? '...' : '');
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  return [command.name(), ...words].join(' ');
}

function unknownCommand(group: Command, word: string): AfterturnError {
  const names = group
    .createHelp()
    .visibleCommands(group)
    .map((command) => command.name());
  const next = group.parent ? `Choose one of: ${names.join(', ')}.` : 'See `afterturn --help`.';
  return new AfterturnError('invalid_input', `\`${pathOf(group)}\` has no command "${word}". ${next}`);
}

function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}
