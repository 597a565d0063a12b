// A program that fails often repeats its arguments or its environment. These functions take the secrets out of that.
import path from 'node:path';
import type { Launch } from '../protocol/events.ts';

/** A shorter value, such as `true` or `debug`, is no secret, and hiding it would garble the text. */
const MIN_SECRET_CHARS = 6;
export const HIDDEN_IN_TEXT = '(hidden)';

/** The secrets that each of the runner's child processes was started with. */
export const secretsOfChild = new WeakMap<object, string[]>();

/** The names of options and the paths of files stay, because the user needs them to find the mistake. */
export function secretsAmong(words: string[]): string[] {
  return words.map((word) => word.replace(/^--?[\w-]+(=|$)/, '')).filter((value) => !path.isAbsolute(value));
}

export function secretsOfLaunch({ args, env, configuredEnv = [] }: Launch): string[] {
  return secretsAmong([...args, ...configuredEnv.flatMap((name) => env[name] ?? [])]);
}

export function hiding(secrets: string[], text: string): string {
  const longestFirst = secrets.filter(({ length }) => length >= MIN_SECRET_CHARS).sort((a, b) => b.length - a.length);
  return longestFirst.reduce((rest, secret) => rest.replaceAll(secret, HIDDEN_IN_TEXT), text);
}
