import { devNull } from 'node:os';
import { type RunOptions, runProgram } from './program.ts';

/** A path as git stores it, with one character for each byte, because a file's name need not be valid UTF-8. */
export type RawPath = string;

export const shownPath = (raw: RawPath): string => Buffer.from(raw, 'latin1').toString();
export const rawPath = (shown: string): RawPath => Buffer.from(shown).toString('latin1');
export const onDisk = (root: string, raw: RawPath): Buffer => Buffer.from(`${rawPath(root)}/${raw}`, 'latin1');

export const splitNul = (output: Buffer): RawPath[] => output.toString('latin1').split('\0').slice(0, -1);
export const joinNul = (fields: RawPath[]): Buffer => Buffer.from(fields.map((each) => `${each}\0`).join(''), 'latin1');

/** `a/b/c` gives `a/b` and `a`. */
export function parentsOf(raw: RawPath): RawPath[] {
  const parents: RawPath[] = [];
  for (let end = raw.lastIndexOf('/'); end > 0; end = raw.lastIndexOf('/', end - 1)) parents.push(raw.slice(0, end));
  return parents;
}

export const settingArgs = (settings: string[]): string[] => settings.flatMap((setting) => ['-c', setting]);

/** Runs git with hooks, the file system monitor and lazy fetches off, so the repository cannot run a program. */
export function git(args: string[], options: RunOptions): Promise<Buffer> {
  const inert = settingArgs(['core.fsmonitor=false', `core.hooksPath=${devNull}`]);
  const env = { GIT_OPTIONAL_LOCKS: '0', GIT_NO_LAZY_FETCH: '1', ...options.env };
  return runProgram('git', [...inert, ...args], { ...options, env });
}

export async function textOf(output: Promise<Buffer>): Promise<string> {
  return (await output).toString().replace(/\n$/, '');
}

export async function linesOf(output: Promise<Buffer>): Promise<string[]> {
  return (await textOf(output)).split('\n').filter(Boolean);
}
