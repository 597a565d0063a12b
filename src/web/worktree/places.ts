// Remembers where new threads work: in their folder, or in a worktree.
import type { Input } from '../../protocol/inputs.ts';
import { Stored } from '../ui/storage.ts';

export type Place = { worktree?: boolean; base?: string; setup?: string; onBranch?: string; pullRequest?: string };

/** The user's last choice for each folder. */
export const places = new Stored<Record<string, Place>>('places', {});

export function placeIn(cwd: string): Partial<Input<'createThread'>> {
  const place = places.getState()[cwd];
  return place?.worktree ? place : {};
}

/** A branch or a pull request is chosen for one thread only. */
export function forgetStart(cwd: string): void {
  const { onBranch, pullRequest, ...rest } = places.getState()[cwd] ?? {};
  if (onBranch ?? pullRequest) places.set({ ...places.getState(), [cwd]: rest });
}
