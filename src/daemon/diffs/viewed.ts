// Remembers which changes the user has viewed. A mark belongs to two versions of a file, so it ends when the file changes.
import { createHash } from 'node:crypto';
import { changeKey } from '../../protocol/file-version.ts';
import type { ChangedFile, ShownFile } from '../../protocol/git.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { SnapshotStore } from '../../store/snapshot-store.ts';

const NOTE = 'viewed';

const markOf = (file: ShownFile) => createHash('sha256').update(changeKey(file)).digest('base64url').slice(0, 16);
const marksOf = (notes: SnapshotStore, threadId: string) => new Set(notes.get<string[]>(threadId, NOTE));

export function setViewed(notes: SnapshotStore, threadId: string, files: ShownFile[], viewed: boolean): void {
  const marks = marksOf(notes, threadId);
  for (const mark of files.map(markOf)) {
    marks.delete(mark);
    if (viewed) marks.add(mark);
  }
  notes.set(threadId, NOTE, [...marks].slice(-LIMITS.viewedFiles));
}

export function withViewed(notes: SnapshotStore, threadId: string, files: ChangedFile[]): ChangedFile[] {
  const marks = marksOf(notes, threadId);
  return marks.size ? files.map((file) => (marks.has(markOf(file)) ? { ...file, viewed: true } : file)) : files;
}
