import type { Agents } from '../agents/agents.ts';
import type { Core } from '../core/feature.ts';
import type { RunnerLink } from '../runner/link.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

export type Parts = Core & { agents: Agents; link: RunnerLink; workspaces: Workspaces };
