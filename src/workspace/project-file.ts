// Reads a project's `.afterturn.json`. The parser and the schema are slow to load, so they wait until there is a file.
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { type CommandName, PROJECT_FILE } from '../protocol/project-commands.ts';
import type { ProjectFile } from '../protocol/project-file.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_REMEMBERED_PROJECTS = 100;

/** What each project's file last held while it was right. */
const lastGood = new Map<string, ProjectFile>();

/** Returns nothing if there is no file at the top of this checkout. */
export async function readProjectFile(root: string): Promise<Buffer | undefined> {
  const file = path.join(root, PROJECT_FILE);
  const stats = await fs.stat(file).catch(() => undefined);
  if (!stats) return undefined;
  // A pipe or a device would block the read.
  if (!stats.isFile() || stats.size > MAX_FILE_BYTES)
    throw new AfterturnError('invalid_input', `${file} is not a file of at most 1 MiB.`);
  return fs.readFile(file);
}

/** The project's settings. While its file is wrong, they are the last good ones, and `problems` says why. */
export async function projectSettings(root: string) {
  let bytes: Buffer | undefined;
  try {
    bytes = await readProjectFile(root);
    const values = bytes ? await valuesIn(bytes, path.join(root, PROJECT_FILE)) : {};
    lastGood.delete(root);
    lastGood.set(root, values);
    if (lastGood.size > MAX_REMEMBERED_PROJECTS) lastGood.delete(lastGood.keys().next().value ?? '');
    return { values, problems: [], bytes };
  } catch (error) {
    return { values: lastGood.get(root) ?? {}, problems: messageOf(error).split('\n'), bytes };
  }
}

/**
 * The command as the file at the top of this checkout has it. It may not be approved. A wrong file rejects, because an
 * older command may not be the one that the user means to run.
 */
export async function projectCommand(root: string, name: CommandName): Promise<string | undefined> {
  const bytes = await readProjectFile(root);
  return bytes && commandIn(bytes, name, path.join(root, PROJECT_FILE));
}

/** `file` names where the bytes came from, for the error. A fault in another key does not block the command. */
export async function commandIn(bytes: Uint8Array, name: CommandName, file: string): Promise<string | undefined> {
  const command = (await valuesIn(bytes, file, name))[name];
  return command?.trim() ? command : undefined;
}

async function valuesIn(bytes: Uint8Array, file: string, only?: CommandName): Promise<ProjectFile> {
  const { parseSettings } = await import('../system/jsonc.ts');
  const { ProjectFile } = await import('../protocol/project-file.ts');
  const schema = only ? ProjectFile.pick({ [only]: true } as Record<CommandName, true>) : ProjectFile;
  return parseSettings<ProjectFile>(file, bytes, { schema, code: 'invalid_input' });
}
