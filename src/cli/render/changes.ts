import type { ChangedFile } from '../../protocol/git.ts';
import { spelledOut } from '../text/clean.ts';
import { jsonOf, paint } from '../text/output.ts';

/** Formats a file name on one line, in quotes if it contains special characters. */
export function fileName(name: string): string {
  return /["\t\n]/.test(name) || spelledOut(name) !== name ? jsonOf(name) : name;
}

const PATCH_PAINT: Record<string, (line: string) => string> = { '+': paint.green, '-': paint.red, '@': paint.cyan };

/** Colours a patch. `safe` either removes control characters or shows them as escapes, and `mark` adds emphasis. */
export function patchLines(patch: string, safe: (text: string) => string, mark = (lines: string[]) => lines): string[] {
  const lines = patch ? safe(patch.replaceAll('\r\n', '\n')).replace(/\n$/, '').split('\n') : [];
  return mark(lines).map((line) => PATCH_PAINT[line.charAt(0)]?.(line) ?? line);
}

export function countsOf({
  added = 0,
  removed = 0,
  binary,
}: Pick<ChangedFile, 'added' | 'removed' | 'binary'>): string {
  return binary ? 'binary' : `${paint.green(`+${added}`)} ${paint.red(`-${removed}`)}`;
}
