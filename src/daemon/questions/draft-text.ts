// Describes the changes in the question for a draft, and reads the agent's reply.
import type { ChangedFile } from '../../protocol/git.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { firstChars } from '../../protocol/text.ts';
import { patchesBetween } from '../../workspace/patches.ts';
import type { Shadow } from '../../workspace/shadow.ts';

const MAX_DIFF_CHARS = 48_000;
const MAX_NAMED_FILES = 200;
const MAX_PATCHED_FILES = 60;
const MAX_BODY_CHARS = 20_000;
const CUT = '\n[The rest is left out.]';

/** Short patches are kept whole, and the long ones share the room that is left, so a lock file cannot crowd out the rest. */
export async function diffText(review: Shadow, files: ChangedFile[], large: string[] = []): Promise<string> {
  const names = [
    ...files.map(({ change, path, oldPath }) => `${change} ${oldPath ? `${oldPath} -> ` : ''}${path}`),
    ...large.map((path) => `large ${path}`),
  ];
  const patched = files
    .filter(({ before, after }) => ![before?.mode, after?.mode].includes(SUBMODULE))
    .slice(0, MAX_PATCHED_FILES);
  const versions = patched.map(({ before, after }) => ({ before: before?.id, after: after?.id }));
  const patches = (patched.length ? await patchesBetween(review, versions) : [])
    .flatMap(({ patch }, at) => (patch ? `--- ${patched[at]?.path}\n${patch.replace(/^@@ .*? @@/gm, '...')}` : []))
    .sort((one, other) => one.length - other.length);
  let room = MAX_DIFF_CHARS;
  const shown = patches.map((patch, at) => {
    const kept = firstChars(patch, Math.floor(room / (patches.length - at)));
    room -= kept.length;
    return kept === patch ? patch : kept + CUT;
  });
  const list = names.slice(0, MAX_NAMED_FILES).join('\n') + (names.length > MAX_NAMED_FILES ? CUT : '');
  return [list, ...shown].join('\n\n');
}

/** Removes the wrapping that models add although they are told not to. The first line is the title. */
export function parseDraft(reply: string): { title: string; body: string } {
  const text = reply
    .replace(/\r\n?/g, '\n')
    .replace(/(?![\n\t])\p{Cc}/gu, '')
    .trim();
  const [first = '', ...rest] = (/^(`{3,})\w*\n(.*)\n\1$/s.exec(text)?.[2] ?? text).trim().split('\n');
  const title = first
    .replace(/^#+\s+/, '')
    .replace(/^(\*\*)?(title|subject):(\*\*)?\s+/i, '')
    .replace(/^("|`|\*\*)((?:(?!\1).)+)\1$/, '$2');
  return {
    title: firstChars(title.trim(), LIMITS.titleChars),
    body: firstChars(rest.join('\n').trim(), MAX_BODY_CHARS),
  };
}
