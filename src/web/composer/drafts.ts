import { Stored } from '../ui/storage.ts';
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

export function clearDraft(threadId: string): void {
  const { files } = draftOf(threadId).getState();
  draftOf(threadId).set(EMPTY_DRAFT);
  deleteFiles(files);
}
