// What the queue says to the agent that wrote a branch.
import type { Merge, MergeProblem } from '../../protocol/merge.ts';
import type { Wake } from '../../thread/wake-reason.ts';

const HANDS_OFF =
  'You need not stage or commit: Afterturn does that when you are done. Do not push, and do not change any other branch.';

export const wakeIdOf = ({ id, tries }: Pick<Merge, 'id' | 'tries'>) => `merge-${id}-${tries}`;

/** `merge.tries` already counts this wake. */
export function wakeFor(merge: Merge, problem: MergeProblem, output = ''): Wake {
  const { base, tries, maxTries, check = '' } = merge;
  const id = wakeIdOf(merge);
  const count = `This is try ${tries} of ${maxTries}.`;
  const theBase = { source: 'the name of the base branch', text: base };
  if (problem.kind === 'conflict')
    return {
      id,
      cause: `The branch conflicts with ${base}`,
      text: [
        'The base branch has been merged into your branch in this worktree, and the files below have a conflict.',
        'Resolve each one so that both your change and the change on the base still work, and remove the conflict markers.',
        'For a binary or deleted file, write or `touch` the version to keep, or delete the file.',
        `Do not abort the merge. ${HANDS_OFF} ${count}`,
      ].join(' '),
      quotes: [theBase, { source: 'the files that conflict', text: problem.files?.join('\n') || 'See `git status`.' }],
    };
  return {
    id,
    cause: `The check failed before the merge into ${base}`,
    text: [
      "Your branch is about to be merged. This worktree has the latest base branch in it, and the project's check fails here.",
      'The cause may be the combination of your change with work that was merged meanwhile.',
      `Fix the cause, and do not weaken the check. ${HANDS_OFF} ${count}`,
    ].join(' '),
    quotes: [theBase, { source: 'the check command', text: check }, { source: "the check's output", text: output }],
  };
}
