// Line comments that have not been sent yet. They are kept in the browser, like a draft.
import type { LineComment } from '../../client/review.ts';
import { Stored } from '../ui/storage.ts';

export interface Comment extends LineComment {
  /** The file version that `line` counts in. A comment is shown only on that version. */
  version: string;
}

export const NO_COMMENTS: Comment[] = [];
const stores = new Map<string, Stored<Comment[]>>();

export function commentsOf(threadId: string): Stored<Comment[]> {
  const store = stores.get(threadId) ?? new Stored(`comments.${threadId}`, NO_COMMENTS);
  stores.set(threadId, store);
  return store;
}

export function isSamePlace(one: Omit<Comment, 'text'>, other: Omit<Comment, 'text'>): boolean {
  return one.line === other.line && one.version === other.version && one.path === other.path;
}

/** With no `text`, the comment is taken away. */
export function setComment(threadId: string, place: Omit<Comment, 'text'>, text?: string): void {
  const store = commentsOf(threadId);
  const others = store.getState().filter((other) => !isSamePlace(other, place));
  store.set(text === undefined ? others : [...others, { ...place, text }]);
}
