// The words in which the web app and the command line list worktrees.
import { t } from '../protocol/wording.ts';
import type { ListedWorktree } from '../protocol/worktrees.ts';

export const WORKTREE_STATES: Record<ListedWorktree['state'], string> = {
  busy: t('In use'),
  kept: t('Not removable'),
  has_work: t('Has work'),
  unmerged: t('Not merged'),
  merged: t('Merged'),
};

/** `locale` is for the number. The units are the same in every language. */
export function sizeText(bytes?: number, locale = 'en'): string {
  if (bytes === undefined) return '';
  if (bytes >= 1e9)
    return `${(bytes / 1e9).toLocaleString(locale, { minimumFractionDigits: 1, maximumFractionDigits: 1 })} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}
