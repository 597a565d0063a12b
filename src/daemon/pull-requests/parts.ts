import type { Core } from '../core/feature.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

export type Parts = Core & { workspaces: Workspaces };

/** A branch is searched for a pull request for this long after its thread was last used. */
export const SEARCH_MS = 7 * 86_400_000;
