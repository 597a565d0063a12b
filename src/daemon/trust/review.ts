// Compares a folder's contents with what the user has trusted there, and describes the difference.
import { createHash } from 'node:crypto';
import { structuredPatch } from 'diff';
import type { Content } from '../../agents/folder-contents.ts';
import type { Finding } from '../../protocol/agents.ts';
import { firstChars } from '../../protocol/text.ts';
import type { Grant } from '../../store/store.ts';

const MAX_KEPT_CHARS = 64_000;
const MAX_PATCH_CHARS = 8000;
const MAX_REVIEW_CHARS = 256_000;
const MAX_CHANGED_LINES = 500;
/** Earlier versions stay trusted, so that going back to a branch asks nothing. */
const MAX_EARLIER_GRANTS = 200;
const NOT_SHOWN = ' … Open the file to see the rest.';
/**
 * Matches names such as `SECRET_KEY_BASE`. It skips those such as `TOKEN_COMMAND`, whose value the user must see to
 * judge it.
 */
const SECRET_NAME =
  /(?:key|token|secret|pass(?:word|wd|phrase)?|authorization|credentials?|salt|dsn)(?:_(?!command|cmd|helper|script|file|path|ur[li])[a-z\d]{1,20}){0,4}/;
/** Only a value that can be neither a shell command nor a full path is hidden. */
const SECRET_VALUE = /\w[\w+/=.:@!#%^*?~-]{7,2000}(?=["']?,?(?:[ \t]+#.{0,200})?\r?$)/;
const PASSWORD_IN_URL = /(:\/\/[\w.-]*:)[\w%+=.~-]+(?=@)/;
const SECRET = new RegExp(
  `(${SECRET_NAME.source}"?[ \\t]*[:=][ \\t]*["']?(?:Bearer |Basic )?)${SECRET_VALUE.source}|${PASSWORD_IN_URL.source}`,
  'gim',
);

/** `name` is the file's path relative to its checkout, so it is the same in each worktree. */
export type Named = Content & { name: string };

export function grantOf({ name, what, text }: Named): Grant {
  const digest = createHash('sha256').update(`${name}\0${text}`).digest('base64url');
  return { digest, name, what, text: text.slice(0, MAX_KEPT_CHARS).replace(SECRET, '$1$2(hidden)') };
}

/** Adds the `present` grants to the earlier ones. Both lists, and the result, are oldest first. */
export function withGrants(earlier: Grant[], present: Grant[]): Grant[] {
  const digests = new Set(present.map(({ digest }) => digest));
  const others = earlier.filter(({ digest }) => !digests.has(digest));
  const names = new Set(present.map(({ name }) => name));
  const replaced = new Set(others.filter(({ name }) => names.has(name)).slice(0, -MAX_EARLIER_GRANTS));
  return [...others.filter((grant) => !replaced.has(grant)), ...present];
}

/** `granted` is absent for a folder that was never trusted. */
export function review(contents: Named[], granted: Grant[] | undefined): Finding[] {
  const trusted = new Set(granted?.map(({ digest }) => digest));
  const present = contents.map((content) => ({ path: content.path, ...grantOf(content) }));
  const inFiles = new Set(present.map(({ path, digest }) => path + digest));
  let room = MAX_REVIEW_CHARS;
  return present.map(({ path, name, what, text, digest }) => {
    if (trusted.has(digest)) return { path, what, digest, trusted: true };
    const before = granted?.findLast(
      (grant) => grant.name === name && grant.what === what && !inFiles.has(path + grant.digest),
    );
    const patch = room > 0 ? patchOf(before?.text, text) : NOT_SHOWN;
    room -= patch.length;
    return { path, what, digest, trusted: false, change: granted && (before ? 'changed' : 'new'), patch };
  });
}

function patchOf(before: string | undefined, after: string): string {
  if (before === after) return ' The change is in a secret, or too far down to show. Open the file to see it.';
  const options = { context: 3, maxEditLength: MAX_CHANGED_LINES };
  const hunks = before && structuredPatch('', '', ended(before), ended(after), '', '', options)?.hunks;
  const added = () => (after ? after.trimEnd().replace(/^/gm, '+') : '');
  const patch = hunks ? hunks.map(({ lines }) => lines.join('\n')).join('\n …\n') : added();
  const isWhole = patch.length <= MAX_PATCH_CHARS && after.length < MAX_KEPT_CHARS;
  return isWhole ? patch : `${firstChars(patch, MAX_PATCH_CHARS)}\n${NOT_SHOWN}`;
}

const ended = (text: string) => (text.endsWith('\n') ? text : `${text}\n`);
