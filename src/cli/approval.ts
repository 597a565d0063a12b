// Asks the user to approve a command of the project.
import { AfterturnError } from '../protocol/errors.ts';
import {
  COMMAND_WARNING,
  type CommandName,
  PROJECT_COMMANDS,
  unapprovedCode,
  unapprovedCommand,
} from '../protocol/project-commands.ts';
import type { AskOptions } from './terminal/keyboard.ts';
import { spelledOut } from './text/clean.ts';
import { shellWord, shownPath } from './text/format.ts';
import { unpainted } from './text/output.ts';
import { findingLines } from './trust.ts';

interface Approval {
  name: CommandName;
  /** The flag that gives the command. Default: `--NAME`. */
  flag?: string;
  /** Then `--no-NAME` must exist, and an answer of no calls `action` with `false`. Otherwise no ends the command. */
  isOptional?: boolean;
}

/** Runs `action`. If it is refused for an unapproved command, asks, and runs it again with the answer. */
export async function withApproval<Result>(
  { name, flag = `--${name}`, isOptional }: Approval,
  options: AskOptions,
  action: (answer?: string | false) => Promise<Result>,
): Promise<Result> {
  try {
    return await action();
  } catch (error) {
    const unapproved = unapprovedCommand(error, name);
    if (!unapproved) throw error;
    const { file, command, changed } = unapproved;
    const about = [
      `${shownPath(file)} asks to run this ${PROJECT_COMMANDS[name].when}:`,
      `  ${spelledOut(command)}`,
      ...findingLines(changed),
      COMMAND_WARNING,
    ];
    const { confirm } = await import('./terminal/confirm.ts');
    const approves = await confirm(options, about, 'Run it?', 'Run it, now and from now on');
    if (approves || (approves === false && isOptional)) return action(approves && command);
    const next = `Approve it with ${flag} ${shellWord(command)}${isOptional ? `, or skip it with --no-${name}` : ''}.`;
    const message = unpainted([...(approves === false ? [] : about), next].join('\n'));
    throw new AfterturnError(unapprovedCode(name), message, [{ path: file, what: command }, ...changed]);
  }
}
