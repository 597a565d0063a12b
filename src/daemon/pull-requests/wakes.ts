// Puts failed checks and comments into a wake. Everything that others wrote goes in its quotes, even a check's name.
import { messageOf } from '../../protocol/errors.ts';
import { placeOfComment } from '../../protocol/pull-request-state.ts';
import type { Check } from '../../protocol/pull-requests.ts';
import { lastChars } from '../../protocol/text.ts';
import type { Wake } from '../../thread/wake-reason.ts';
import { shortened } from '../../thread/wake-text.ts';
import { hasStatus } from '../../workspace/forge/api.ts';
import type { Comment } from '../../workspace/forge/forge.ts';
import { usefulPart } from '../triggers/check-output.ts';
import type { Hosts } from './hosts.ts';

const MAX_LOG_CHARS = 2_000_000;

const WHEN_PUSHED = [
  'Leave your changes uncommitted: Afterturn commits and pushes them when you are done.',
  'Change files with your edit tool, or in a command that does nothing else. Other changes wait for the user.',
  'Name each file that you changed in your reply. Do not push, merge or post on the pull request.',
].join(' ');
const WHEN_NOT_PUSHED = 'Do not push, merge or post on the pull request, unless the user has told you to.';

export interface Feedback {
  checks: Check[];
  comments: Comment[];
}

export const idsOf = ({ checks, comments }: Feedback) => [...checks, ...comments].flatMap(({ id }) => id ?? []);

export function commitMessageFor({ checks, comments }: Feedback): string {
  if (!checks.length) return 'Address review comments';
  return comments.length ? 'Fix failed checks and address review comments' : 'Fix failed checks';
}

/** With `taskId`, it is a wake of "Keep it green". */
export async function wakeFor(hosts: Hosts, threadId: string, feedback: Feedback, ids: Pick<Wake, 'id' | 'taskId'>) {
  const { forge, link } = hosts.ofThread(threadId);
  const { checks, comments } = feedback;
  const quotes: NonNullable<Wake['quotes']> = [];
  for (const check of checks) {
    const log = await forge.log(link.path, check).catch((error: unknown) => {
      // A log can have expired. After any other failure, it is worth waiting for.
      if (hasStatus(error, 403, 404, 410)) return `The log could not be read. ${messageOf(error)}`;
      throw error;
    });
    const text = usefulPart(lastChars(log, MAX_LOG_CHARS)) || 'The check has no log here.';
    quotes.push({ source: `the log of the check ${check.name}`, text: `${check.url ?? ''}\n${text}`.trim() });
  }
  for (const comment of comments) {
    const place = placeOfComment(comment);
    const where = place && `On ${place}${comment.isOutdated ? ', which has changed since' : ''}:\n`;
    quotes.push({ source: `a comment by ${comment.author}`, text: where + comment.text });
  }
  const authors = [...new Set(comments.map(({ author }) => author))];
  const causes = [
    checks.length > 0 && `${checks.map(({ name }) => name).join(', ')} failed`,
    authors.length > 0 && `${authors.join(', ')} commented`,
  ];
  const tasks = [
    `This is about pull request ${link.number}, for the branch that you work on.`,
    checks.length > 0 && 'A check failed. Fix the cause, and do not weaken the check.',
    comments.length > 0 &&
      'It has review comments. Make the changes to the code that they rightly ask for, and say which you did not make and why.',
    ids.taskId ? WHEN_PUSHED : WHEN_NOT_PUSHED,
  ];
  const cause = `${causes.filter(Boolean).join(' and ')} on #${link.number}`;
  return shortened({ ...ids, cause, text: tasks.filter(Boolean).join(' '), quotes });
}

/** The agent's session may have lost the first wake with its process, so this one has the same quotes. */
export const wakeAfterCutOff = (wake: Wake, restarts: number): Wake => ({
  ...wake,
  id: `${wake.id}-${restarts}`,
  cause: 'The work on the pull request was cut off',
  text: `Your last turn was cut off. Look at what is done already, and finish the rest. ${wake.text}`,
});
