// The last steps of a commit run as one shell script, which finishes even if the daemon dies. Otherwise a crash during
// a hook could leave a commit that the user's index does not include, and the user's next commit would revert it.
import fs from 'node:fs/promises';
import path from 'node:path';
import { AfterturnError } from '../protocol/errors.ts';
import { POSITION_ARGS, type Position } from './commit-preview.ts';
import { type RawPath, splitNul } from './git.ts';
import type { Repository } from './repository.ts';
import { type Entry, indexInfo } from './shadow.ts';
import { userGit } from './user-git.ts';

export interface Prepared extends Position {
  /** Holds the commit's own `index`, and the `original` that it was made from. The script removes it. */
  folder: string;
  tree: string;
  message: string;
  /** The entries that must be written to the user's index to bring it up to date with the commit. */
  entries: Entry[];
  /** The commit has all that was staged, so its index can replace the user's, which is faster than an update. */
  takesAllStaged: boolean;
}

export type Outcome = { commit: string } | { changedByHook: RawPath[] } | { moved: true };

/**
 * Checks that no hook changed the commit. Git runs this script as the message editor, which is after those hooks and
 * before the commit is made. A hook of our own would require changing the user's hooks path.
 */
const CHECK = `
test -e "$AFTERTURN_COMMIT/passed" && exit
git diff-index --cached --name-only -z --ita-invisible-in-index --ignore-submodules=none "$AFTERTURN_TREE" -- \\
  > "$AFTERTURN_COMMIT/restaged" || exit
test -s "$AFTERTURN_COMMIT/restaged" && exit 1
test "$(git ${POSITION_ARGS.join(' ')})" = "$AFTERTURN_HEAD\n$AFTERTURN_REF" || exit
: > "$AFTERTURN_COMMIT/passed"
`;

/**
 * The script prints its outcome as NUL-terminated fields. It checks HEAD even if git fails, because a timeout can kill
 * git in a post-commit hook, after the commit was made.
 */
const COMMIT = `
trap : TERM PIPE
trap 'rm -rf "$AFTERTURN_COMMIT"' EXIT
GIT_INDEX_FILE="$AFTERTURN_COMMIT/index" GIT_EDITOR='sh "$AFTERTURN_COMMIT/check"' \\
  git commit --quiet --edit --no-status --cleanup=whitespace --file="$AFTERTURN_COMMIT/message" >&2
failed=$?
if test -e "$AFTERTURN_COMMIT/restaged" && ! test -e "$AFTERTURN_COMMIT/passed"; then
  printf 'refused\\0'
  cat "$AFTERTURN_COMMIT/restaged"
  exit 0
fi
set -- $(git rev-parse HEAD 'HEAD^{tree}')
test $failed = 0 || { test "$1" != "$AFTERTURN_HEAD" && test "$2" = "$AFTERTURN_TREE"; } || exit $failed
replace_index() {
  test -n "$AFTERTURN_INDEX" && (set -C; : > "$AFTERTURN_INDEX.lock") 2> /dev/null || return
  cmp -s "$AFTERTURN_COMMIT/original" "$AFTERTURN_INDEX" && cp -p "$AFTERTURN_COMMIT/index" "$AFTERTURN_INDEX.lock" &&
    mv -f "$AFTERTURN_INDEX.lock" "$AFTERTURN_INDEX" && return
  rm -f "$AFTERTURN_INDEX.lock"
  return 1
}
update_index() {
  git update-index -z --index-info < "$AFTERTURN_COMMIT/entries" || return
  test "$1" = "$AFTERTURN_TREE" || git read-tree -m -i "$AFTERTURN_TREE" HEAD
  git update-index -q --ignore-submodules --refresh > /dev/null
  return 0
}
outcome=locked
for attempt in 1 2 3 4 5 6 7 8 9 10; do
  { replace_index || update_index "$2"; } && outcome=done && break
  sleep 1
done
printf '%s\\0' $outcome "$1"
`;

export async function runCommit(repository: Repository, prepared: Prepared): Promise<Outcome> {
  const { folder, tree, head, ref, message, entries, takesAllStaged } = prepared;
  const files = { check: CHECK, message, entries: indexInfo(entries) };
  await Promise.all(Object.entries(files).map(([name, content]) => fs.writeFile(path.join(folder, name), content)));
  const env = {
    AFTERTURN_COMMIT: folder,
    AFTERTURN_TREE: tree,
    AFTERTURN_HEAD: head,
    AFTERTURN_REF: ref,
    AFTERTURN_INDEX: takesAllStaged ? path.join(repository.gitFolder, 'index') : '',
  };
  // The script is passed as an alias so that it runs in git's own shell, which also exists on Windows.
  const printed = await userGit(repository, ['-c', `alias.afterturn-commit=!${COMMIT}`, 'afterturn-commit'], { env });
  const [outcome, ...fields] = splitNul(printed);
  if (outcome === 'refused') return fields.length ? { changedByHook: fields } : { moved: true };
  const [commit = ''] = fields;
  if (outcome === 'done') return { commit };
  const next = 'Run `git reset` before you commit again.';
  throw new AfterturnError(
    'git_failed',
    `Committed ${commit.slice(0, 10)}, but git's index could not be written. ${next}`,
  );
}
