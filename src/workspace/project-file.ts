// Reads a project's `.afterturn.json`. The parser and the schema are slow to load, so they wait until there is a file.
import { unwatchFile, watchFile } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { type CommandName, PROJECT_COMMANDS, PROJECT_FILE } from '../protocol/project-commands.ts';
import type { ProjectFile } from '../protocol/project-file.ts';

const MAX_FILE_BYTES = 1024 * 1024;
const MAX_REMEMBERED_PROJECTS = 100;
const POLL_MS = 2000;

type Key = keyof ProjectFile;
const KEYS = [...Object.keys(PROJECT_COMMANDS), 'prompts'] as Key[];

interface Settings {
  values: ProjectFile;
  problems: string[];
  /** The keys that the file cannot give, and that are as they were while it was right. */
  kept: Key[];
  /** The keys that the file cannot give, and has not given before. */
  unknown: Key[];
}

/** The settings in force of the checkouts that were read, by their top folder. */
const remembered = new Map<string, Settings & { reread(): void }>();
const listeners = new Set<() => void>();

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

/** The project's settings. A key that a wrong file cannot give has its last good value, and `problems` says why. */
export async function projectSettings(root: string) {
  const file = path.join(root, PROJECT_FILE);
  let bytes: Buffer | undefined;
  let settings: Settings;
  try {
    bytes = await readProjectFile(root);
    settings = { values: bytes ? await valuesIn(bytes, file) : {}, problems: [], kept: [], unknown: [] };
  } catch (error) {
    settings = { values: {}, problems: messageOf(error).split('\n'), kept: [], unknown: [] };
    for (const key of KEYS) {
      const own = bytes && (await valuesIn(bytes, file, key).catch(() => undefined));
      const last = remembered.get(root);
      if (!own) settings[last && !last.unknown.includes(key) ? 'kept' : 'unknown'].push(key);
      const value = (own ?? last?.values)?.[key];
      if (value !== undefined) Object.assign(settings.values, { [key]: value });
    }
  }
  remember(root, settings);
  return { ...settings, bytes };
}

/** The command that is in force at the top of this checkout. It may not be approved. */
export async function projectCommand(root: string, name: CommandName): Promise<string | undefined> {
  const { values, problems, kept, unknown } = await projectSettings(root);
  if (values[name]?.trim()) return values[name];
  // The mistake may be in the project's first check, and a merge must not go without that.
  if (unknown.includes(name) || (name === 'check' && kept.includes(name)))
    throw new AfterturnError('invalid_input', problems.join('\n'));
  return undefined;
}

/** What is wrong with each file whose last good commands run in place of its own. */
export function projectProblems(): string[] {
  return [...remembered.values()].flatMap(({ problems, kept }) =>
    kept.some((key) => key !== 'prompts') ? problems : [],
  );
}

/** Returns a function that stops the calls. */
export function onProjectProblems(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

/** A remembered file is watched, or its last good command could be one that the user has replaced since. */
function remember(root: string, settings: Settings): void {
  const before = projectProblems().join();
  const known = remembered.get(root);
  if (!Object.keys(settings.values).length) forget(root);
  else if (known) Object.assign(known, settings);
  else {
    const reread = () => void projectSettings(root);
    watchFile(path.join(root, PROJECT_FILE), { interval: POLL_MS, persistent: false }, reread);
    remembered.set(root, { ...settings, reread });
    if (remembered.size > MAX_REMEMBERED_PROJECTS) forget(remembered.keys().next().value ?? '');
  }
  if (projectProblems().join() !== before) for (const listener of listeners) listener();
}

function forget(root: string): void {
  const known = remembered.get(root);
  if (known) unwatchFile(path.join(root, PROJECT_FILE), known.reread);
  remembered.delete(root);
}

/** `file` names where the bytes came from, for the error. A fault in another key does not block the command. */
export async function commandIn(bytes: Uint8Array, name: CommandName, file: string): Promise<string | undefined> {
  const command = (await valuesIn(bytes, file, name))[name];
  return command?.trim() ? command : undefined;
}

async function valuesIn(bytes: Uint8Array, file: string, only?: Key): Promise<ProjectFile> {
  const { parseSettings } = await import('../system/jsonc.ts');
  const { ProjectFile } = await import('../protocol/project-file.ts');
  const schema = only ? ProjectFile.pick({ [only]: true } as Record<Key, true>) : ProjectFile;
  return parseSettings<ProjectFile>(file, bytes, { schema, code: 'invalid_input' });
}
