// Stores the line comments that have not been sent yet. They are kept in the browser, like a draft.
import type { LineComment } from '../../client/review.ts';
import type { ChangedFile } from '../../protocol/git.ts';
import { Stored } from '../ui/storage.ts';

export interface Comment extends LineComment {
  /** The file version that `line` refers to. The comment is shown under its line only in that version. */
  version: string;
}

export type Place = Omit<Comment, 'text'>;

export const NO_COMMENTS: Comment[] = [];
const stores = new Map<string, Stored<Comment[]>>();

export function commentsOf(threadId: string): Stored<Comment[]> {
  const store = stores.get(threadId) ?? new Stored(`comments.${threadId}`, NO_COMMENTS);
  stores.set(threadId, store);
  return store;
}

export function isSamePlace(one: Place, other: Place): boolean {
  return one.line === other.line && one.version === other.version && one.path === other.path;
}

export function isOn({ path, version, removed }: Place, file: ChangedFile): boolean {
  return path === file.path && version === (removed ? file.before : file.after)?.id;
}

/** Adds or updates a comment. Without `text`, it deletes the comment. */
export function setComment(threadId: string, place: Place, text?: string): void {
  const store = commentsOf(threadId);
  const all = store.getState();
  const at = all.findIndex((other) => isSamePlace(other, place));
  const changed = all.toSpliced(at < 0 ? all.length : at, 1, ...(text === undefined ? [] : [{ ...place, text }]));
  store.set(changed.length ? changed : NO_COMMENTS);
}
