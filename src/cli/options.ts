// Option parsers, and the options that several commands share.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { AfterturnError } from '../protocol/errors.ts';
import { DEFAULT_CHECK_ROUNDS, LIMITS } from '../protocol/limits.ts';
import { COMMAND_WARNING } from '../protocol/project-commands.ts';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
/** Node fires a timer at once if its delay is longer than this. */
const MAX_DURATION_MS = 2 ** 31 - 1;

/** Returns `NaN` for a text that is no duration. */
export function durationOf(text: string): number {
  const [, amount, unit = 's'] = /^(\d+(?:\.\d+)?)(ms|s|m|h|d)?$/.exec(text) ?? [];
  return Number(amount) * (UNIT_MS[unit] ?? 0);
}

export function parseDuration(text: string): number {
  const ms = durationOf(text);
  if (ms > 0 && ms <= MAX_DURATION_MS) return ms;
  throw new InvalidArgumentError('Give a time such as 30s, 5m or 2h, of 24 days at most.');
}

export function wholeNumber(min: number, max = Number.MAX_SAFE_INTEGER) {
  return (text: string): number => {
    if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    throw new InvalidArgumentError(`Give a whole number ${range}.`);
  };
}

export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

export function withSettings(command: Command): Command {
  return command
    .option('-m, --model <model>', 'the model; `afterturn models` lists the choices')
    .option('--effort <level>', 'how hard the model thinks')
    .option('--mode <mode>', 'the permission mode');
}

export function withPrompt(command: Command): Command {
  return command
    .argument('[prompt...]', 'the message; piped input is added to it')
    .option('-a, --attach <file>', 'attach a file or an image; repeatable', repeated)
    .option('--trust', 'trust the folder without asking');
}

export function withMessage(command: Command): Command {
  return withPrompt(command)
    .option('--saved <name>', "begin with this saved prompt; a project's is project:NAME")
    .option('--yes', "send a project's saved prompt without asking")
    .option('-q, --quiet', "print only the agent's text and what needs an answer");
}

export interface CheckOptions {
  check?: string;
  rounds?: number;
}

export function withCheck(command: Command): Command {
  return command
    .option('--check <command>', `keep the agent at work until this command passes. ${COMMAND_WARNING}`)
    .option(
      '--rounds <count>',
      `give up after this many (default: ${DEFAULT_CHECK_ROUNDS})`,
      wholeNumber(1, LIMITS.checkRounds),
    );
}

export function checkOf({ check, rounds }: CheckOptions) {
  if (check?.trim()) return { command: check, rounds };
  if (check === undefined && !rounds) return undefined;
  throw new AfterturnError('invalid_input', 'Give --check a command, such as --check "npm test".');
}

export function withFollowing(command: Command): Command {
  const until = new Option('--until <what>', 'return when all is done, a turn ends, or an answer is needed');
  return command
    .addOption(until.choices(['idle', 'turn', 'request']))
    .option('--timeout <time>', 'return after this long and leave the work running', parseDuration)
    .option('--reconnect <time>', 'how long to wait for an unreachable daemon (default: 30s)', parseDuration)
    .option('--no-input', 'never ask on the terminal; say how to answer instead');
}

export function withWorktree(command: Command): Command {
  return command
    .option('--base <ref>', 'start the worktree here (default: HEAD)')
    .option('--on-branch <name>', 'work in a worktree on this existing branch, which may be only on a remote')
    .option('--pr <number>', 'work in a worktree on the pull request with this number or address')
    .option('--setup <command>', "run this setup command in the worktree; naming the repository's own approves it")
    .option('--no-setup', "do not run the repository's setup command");
}

export function withVerbose(command: Command): Command {
  return command.option('-v, --verbose', "show reasoning, and more of tools' input and output");
}
