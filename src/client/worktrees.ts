// The words in which the web app and the command line list worktrees.
import type { ListedWorktree } from '../protocol/worktrees.ts';

export const WORKTREE_STATES: Record<ListedWorktree['state'], string> = {
  busy: 'In use',
  kept: 'Not removable',
  has_work: 'Has work',
  unmerged: 'Not merged',
  merged: 'Merged',
};

export function sizeText(bytes?: number): string {
  if (bytes === undefined) return '';
  if (bytes >= 1e9) return `${(bytes / 1e9).toFixed(1)} GB`;
  return bytes >= 1e6 ? `${Math.round(bytes / 1e6)} MB` : `${Math.ceil(bytes / 1e3)} kB`;
}
