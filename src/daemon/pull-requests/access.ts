// Decides whose comments may wake an agent.
import type { Comment } from '../../workspace/forge/forge.ts';
import type { Hosts } from './hosts.ts';
import { type Notes, readNotes, updateNotes } from './notes.ts';
import type { Parts } from './parts.ts';

/** Access can be taken away, so a "yes" is not relied on for long. */
const ACCESS_MAX_AGE_MS = 60_000;
/** A crowd of strangers must not use up the allowance. The rest wait for the next poll. */
const MAX_LOOKUPS_AT_ONCE = 5;

const plainName = (name: string) => name.toLowerCase().replace(/^@|\[bot\]$/g, '');

/** Returns nothing if the author's access has to be looked up. */
export function mayWake(comment: Comment, { access, url }: Notes, bots: string[]): boolean | undefined {
  const { author, authorId, isBot, isOwn, at } = comment;
  // On GitHub, a person can have the same name as an app. On GitLab, bots and people share one list of names.
  const mayBeBot = isBot || url.includes('/merge_requests/');
  if (isOwn || (mayBeBot && bots.some((name) => plainName(name) === plainName(author)))) return true;
  if (isBot) return false;
  const known = Object.hasOwn(access, authorId) ? access[authorId] : undefined;
  // Someone who was refused may have been given access before this comment.
  return known && (known.canWrite || known.commentedAt >= at) ? known.canWrite : undefined;
}

/** Returns those of the comments that may wake the agent, and whether all their authors are known. */
export async function allowedAmong(parts: Parts, hosts: Hosts, threadId: string, comments: Comment[], bots: string[]) {
  const { forge, link, pace } = hosts.ofThread(threadId);
  const now = parts.clock.now();
  const recent = Object.entries(readNotes(parts, threadId).access).filter(
    ([, { canWrite, at }]) => !canWrite || now - at < ACCESS_MAX_AGE_MS,
  );
  const notes = { ...readNotes(parts, threadId), access: Object.fromEntries(recent) };
  const isUnknown = (comment: Comment) => mayWake(comment, notes, bots) === undefined;
  // The newest comment of each author stands for the others.
  const authors = [...new Map(comments.filter(isUnknown).map((comment) => [comment.authorId, comment])).values()];
  const likelyFirst = authors.reverse().sort((one, other) => Number(!!other.isMember) - Number(!!one.isMember));
  for (const comment of likelyFirst.slice(0, MAX_LOOKUPS_AT_ONCE)) {
    if (!pace.hasRoom) break;
    const found = { canWrite: await forge.canWrite(link.path, comment), at: now, commentedAt: comment.at };
    notes.access[comment.authorId] = found;
    updateNotes(parts, threadId, { access: { ...readNotes(parts, threadId).access, [comment.authorId]: found } });
  }
  return {
    allowed: comments.filter((comment) => mayWake(comment, notes, bots)),
    isComplete: !comments.some(isUnknown),
  };
}
