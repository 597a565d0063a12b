// Reads the permission rules in an agent's settings. Rules are only compared as text, never interpreted.
import { createHash } from 'node:crypto';
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { type ParseError, parse } from 'jsonc-parser';
import { tryOr } from '../../system/try-or.ts';
import type { Rule } from '../adapter.ts';
import { parseFile } from './files.ts';

/** Maps a setting's dotted path to the effect of its rules. */
export type RuleSettings = Record<string, Rule['effect']>;

/** Makes a rule whose text holds only a hash of the value, for a value that is long or may contain a secret. */
export function hashedRule(name: string, value: unknown, effect: Rule['effect']): Rule {
  const digest = createHash('sha256').update(JSON.stringify(value)).digest('hex');
  return { text: `${name} (#${digest.slice(0, 8)})`, effect };
}

/** `find` returns the rules in the file's text, and throws if the text is malformed. */
export function rulesInFile(file: string, find: (text: string) => Rule[]): Rule[] {
  return parseFile(file, find, { text: `${file}, which could not be read`, effect: 'either' });
}

export function parseSettings(text: string) {
  const errors: ParseError[] = [];
  const settings = parse(text.trim() || '{}', errors, { allowTrailingComma: true });
  if (errors.length) throw new Error('Malformed');
  return settings;
}

/** Each entry of a list becomes a separate rule. */
export function rulesInSettings(settings: unknown, known: RuleSettings): Rule[] {
  return Object.entries(known).flatMap(([name, effect]) => {
    const value = name.split('.').reduce((inner, key) => (inner as Record<string, unknown> | null)?.[key], settings);
    if (!value || (typeof value === 'object' && !Object.keys(value).length)) return [];
    return [value]
      .flat()
      .map((entry) =>
        typeof entry === 'object' ? hashedRule(name, entry, effect) : { text: `${name}: ${entry}`, effect },
      );
  });
}

/** Only the agent knows where an option's values end, so all the arguments together count as one rule. */
export function rulesInArguments(args: string[], options: RegExp): Rule[] {
  const names = args.flatMap((arg) => arg.match(options)?.[0] ?? []);
  return names.length ? [hashedRule(`the profile's ${names.join(', ')}`, args, 'either')] : [];
}

export function filesIn(folder: string, ending = ''): string[] {
  return tryOr(() => readdirSync(folder).flatMap((name) => (name.endsWith(ending) ? path.join(folder, name) : [])), []);
}

/** Returns the folder in which an administrator keeps a program's settings. */
export function systemFolder(names: { linux: string; mac: string; windows: string }): string {
  if (process.platform === 'darwin') return `/Library/Application Support/${names.mac}`;
  return process.platform === 'win32' ? `C:\\${names.windows}` : `/etc/${names.linux}`;
}
