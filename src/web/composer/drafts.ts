import { Stored } from '../ui/storage.ts';
import { Store } from '../ui/store.ts';
import { deleteFiles, type LocalFile } from './files.ts';

export interface Draft {
  text: string;
  files: LocalFile[];
  check?: { command: string; rounds?: number };
}

export const EMPTY_DRAFT: Draft = { text: '', files: [] };
/** This is used in place of a thread id for the draft of a thread that does not exist yet. */
export const NEW_THREAD = 'new';
const drafts = new Map<string, Stored<Draft>>();

export function draftOf(threadId: string): Stored<Draft> {
  const draft = drafts.get(threadId) ?? new Stored(`draft.${threadId}`, EMPTY_DRAFT);
  drafts.set(threadId, draft);
  return draft;
}

/** What recalling an earlier prompt has displaced. It is stored, so that a reload loses none of it. */
interface Aside {
  /** The draft's text, while the composer shows `recalled` or an edit of it. */
  draft?: string;
  recalled?: string;
  /** Recalled prompts that the user edited and left. They are recalled first, until a message is sent. */
  edited: string[];
}

const NOTHING_ASIDE: Aside = { edited: [] };
const asides = new Map<string, Stored<Aside>>();

export function asideOf(threadId: string): Stored<Aside> {
  const aside = asides.get(threadId) ?? new Stored(`aside.${threadId}`, NOTHING_ASIDE);
  asides.set(threadId, aside);
  return aside;
}

export function setDraftText(threadId: string, text: string): void {
  const { files, check } = draftOf(threadId).getState();
  draftOf(threadId).set(text || files.length || check ? { text, files, check } : EMPTY_DRAFT);
}

/** Adds a paragraph after what the user has typed. */
export function appendToDraft(threadId: string, text: string): void {
  const typed = draftOf(threadId).getState().text.trimEnd();
  // A text field has no carriage returns, so its positions would not match the draft's.
  setDraftText(threadId, `${typed}${typed && '\n\n'}${text.replace(/\r\n?/g, '\n')}`);
}

export function removeFromDraft(threadId: string, file: LocalFile): void {
  const draft = draftOf(threadId);
  draft.set({ ...draft.getState(), files: draft.getState().files.filter(({ id }) => id !== file.id) });
  deleteFiles([file]);
}

/** Empties a draft that was sent. If it was a recalled prompt, the text that it displaced comes back. */
export function finishDraft(threadId: string): void {
  const { draft: text } = asideOf(threadId).getState();
  draftOf(threadId).set(text ? { text, files: [] } : EMPTY_DRAFT);
  asideOf(threadId).set(NOTHING_ASIDE);
}

/** Whenever this changes, that thread's composer takes the focus and shows the end of its text. */
export const continuedDraft = new Store<{ threadId?: string }>({});
export const continueDraft = (threadId: string) => continuedDraft.set({ threadId });

export function clearDraft(threadId: string): void {
  asideOf(threadId).set(NOTHING_ASIDE);
  const { files } = draftOf(threadId).getState();
  draftOf(threadId).set(EMPTY_DRAFT);
  deleteFiles(files);
}
