// The values of the config that never leave the daemon.
import { HIDDEN, isRecord, isUnder, type KeyPath } from '../protocol/key-paths.ts';

const SECRETS = ['agents.*.env', 'agents.*.args', 'notify.*.webhook', 'notify.*.headers', 'notify.*.command'];

/** Keeps the names of variables and headers, a hook's program and a webhook's host, so that the user can tell them apart. */
export function withoutSecrets(value: unknown, path: KeyPath = []): unknown {
  if (Array.isArray(value)) return value.map((item, index) => withoutSecrets(item, [...path, index]));
  if (isRecord(value))
    return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, withoutSecrets(each, [...path, key])]));
  if (!SECRETS.some((pattern) => isUnder(pattern, path))) return value;
  // A program with a space may be a whole command line that was written as one word.
  if (isUnder('notify.*.command', path) && path[3] === 0 && !/\s/.test(String(value))) return value;
  const origin = isUnder('notify.*.webhook', path) && URL.parse(String(value))?.origin;
  return origin ? `${origin}/${HIDDEN}` : HIDDEN;
}
