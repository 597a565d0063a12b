// Reads a project's commands.
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { type CommandName, PROJECT_COMMANDS, PROJECT_FILE } from '../protocol/project-commands.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_COMMAND_CHARS = 10_000;

/** The command as the file at the top of this checkout has it. It may not be approved. */
export async function projectCommand(root: string, name: CommandName): Promise<string | undefined> {
  const file = path.join(root, PROJECT_FILE);
  const stats = await fs.stat(file).catch(() => undefined);
  if (!stats) return undefined;
  // A pipe or a device would block the read.
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES) throw invalid(file, name, 'it is not a file of at most 1 MiB');
  return commandIn(await fs.readFile(file), name, file);
}

/** `file` names where the bytes came from, for the error. */
export function commandIn(bytes: Uint8Array, name: CommandName, file: string): string | undefined {
  try {
    const command = JSON.parse(new TextDecoder().decode(bytes))[name];
    if (command === undefined) return undefined;
    if (typeof command !== 'string') throw new Error(`"${name}" is not a string`);
    if (command.length > MAX_COMMAND_CHARS || command.includes('\0'))
      throw new Error(`"${name}" has a NUL character or more than ${MAX_COMMAND_CHARS} characters`);
    return command.trim() ? command : undefined;
  } catch (error) {
    throw invalid(file, name, messageOf(error));
  }
}

function invalid(file: string, name: CommandName, problem: string): AfterturnError {
  const example = `{"${name}": "${PROJECT_COMMANDS[name].example}"}`;
  return new AfterturnError('invalid_input', `${file}: ${problem}. It should be like ${example}.`);
}
