import type { ChangedFile } from '../../protocol/git.ts';
import { spelledOut } from '../text/clean.ts';
import { jsonOf, paint } from '../text/output.ts';

/** On one line, and quoted where it would not be plain. */
export function fileName(name: string): string {
  return /["\t\n]/.test(name) || spelledOut(name) !== name ? jsonOf(name) : name;
}

export function countsOf({
  added = 0,
  removed = 0,
  binary,
}: Pick<ChangedFile, 'added' | 'removed' | 'binary'>): string {
  return binary ? 'binary' : `${paint.green(`+${added}`)} ${paint.red(`-${removed}`)}`;
}
