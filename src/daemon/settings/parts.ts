import type { Core, Serving } from '../core/feature.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

export type Parts = Core & { workspaces: Workspaces; serving: Serving };
