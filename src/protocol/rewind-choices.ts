// What clients work out from a rewind's preview. It is apart from the schemas, so that they need not load zod.

import type { RewindFile, RewindPreview, RewindSummary } from './rewind.ts';
import { t } from './wording.ts';

/** Describes the size of a rewind, for example "2 turns and 1 file". */
export function rewindSize({ turns, files }: Pick<RewindSummary, 'turns' | 'files'>): string {
  const turnsText = turns === 1 ? t('1 turn') : t('{count} turns', { count: turns });
  const filesText = files === 1 ? t('1 file') : t('{count} files', { count: files });
  if (turns && files) return t('{turns} and {files}', { turns: turnsText, files: filesText });
  return turns ? turnsText : files ? filesText : t('nothing');
}

/** The files of a preview that `only` can name. */
export function choicesIn({ files, leftOut, blocked }: RewindPreview): RewindFile[] {
  return [...files, ...leftOut, ...blocked].filter((file): file is RewindFile => file.action !== undefined);
}
