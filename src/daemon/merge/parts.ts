import type { Agents } from '../agents/agents.ts';
import type { CommandRunner } from '../commands/runner.ts';
import type { Core } from '../core/feature.ts';
import type { Workspaces } from '../workspace/workspaces.ts';

export type Parts = Core & { workspaces: Workspaces; commands: CommandRunner; agents: Agents };
