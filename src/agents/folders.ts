import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Found } from '../protocol/agents.ts';
import type { Launch } from '../protocol/events.ts';
import { parseFile } from './common/files.ts';

const MAX_LINKS = 8;

export const homeIn = (env: Launch['env']): string => env.HOME || homedir();

/** Returns `cwd` and each folder above it, nearest first. */
export function foldersUpFrom(cwd: string): string[] {
  const parent = path.dirname(cwd);
  return parent === cwd ? [cwd] : [cwd, ...foldersUpFrom(parent)];
}

export function repositoryOf(cwd: string): string | undefined {
  return foldersUpFrom(cwd).find((folder) => existsSync(path.join(folder, '.git')));
}

/** Finds the `known` paths in `cwd` and above. The home folder is skipped, since its files are the user's own. */
export function findProjectFiles(cwd: string, { env }: Launch, known: Record<string, string>): Found[] {
  const home = realPath(homeIn(env));
  return foldersUpFrom(cwd)
    .filter((folder) => folder !== home)
    .flatMap((folder) => Object.entries(known).map(([name, what]) => ({ path: path.join(folder, name), what })))
    .filter((finding) => existsSync(finding.path));
}

export type Setting = Omit<Found, 'path'>;

/** `find` returns the settings in the file's text that need trust, and throws if the text is malformed. */
export function inspectFile(file: string, find: (text: string) => Setting[]): Found[] {
  const unknown = { what: 'A file that could not be read, so it may hold anything' };
  return parseFile(file, find, unknown).map((setting) => ({ path: file, ...setting }));
}

/** Makes each entry of a table or list its own setting, so that removing one does not ask for trust in the rest. */
export function eachEntry(what: string, key: string, value: unknown): Setting[] {
  const entries = value && typeof value === 'object' ? Object.entries(value) : [];
  if (!entries.length) return [{ what, value: { [key]: value } }];
  return entries.map(([name, inner]) => ({
    what,
    value: { [key]: Array.isArray(value) ? [inner] : { [name]: inner } },
  }));
}

/** Resolves symbolic links, including a link whose target does not exist yet. */
export const realPath = (file: string): string => followLinks(file, MAX_LINKS);

function followLinks(file: string, linksLeft: number): string {
  try {
    return realpathSync.native(file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'ENOENT' || path.dirname(file) === file) return file;
    const parent = followLinks(path.dirname(file), linksLeft);
    const isLink = lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink();
    const target = isLink ? path.resolve(parent, readlinkSync(file)) : path.join(parent, path.basename(file));
    return isLink && linksLeft ? followLinks(target, linksLeft - 1) : target;
  }
}
