// Identifies a file's change in a diff by its name and its two versions.
import type { ShownFile } from './git.ts';

/** The key changes when the file does. */
export function changeKey({ path, before, after }: ShownFile): string {
  return JSON.stringify([path, before?.mode, before?.id, after?.mode, after?.id]);
}

export const isSameChange = (one: ShownFile, other: ShownFile) => changeKey(one) === changeKey(other);

/** Returns the fields of a listed file that a call about it takes. */
export const shownFile = ({ path, before, after }: ShownFile): ShownFile => ({ path, before, after });
