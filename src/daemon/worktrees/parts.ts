import type { Agents } from '../agents/agents.ts';
import type { CommandRunner } from '../commands/runner.ts';
import type { Calls, Core } from '../core/feature.ts';
import type { Terminals } from '../terminals/terminals.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { Setups } from './setups.ts';

export type Parts = Core & {
  workspaces: Workspaces;
  setups: Setups;
  terminals: Terminals;
  commands: CommandRunner;
  agents: Agents;
  calls: Pick<Calls, 'updateThread' | 'previewArchive'>;
};
