import type { Agents } from '../agents/agents.ts';
import type { Catalogs } from '../agents/catalogs.ts';
import type { Core } from '../core/feature.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

export type Parts = Core & { agents: Agents; catalogs: Catalogs; workspaces: Workspaces };
