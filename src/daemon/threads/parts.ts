import type { Agents } from '../agents/agents.ts';
import type { Catalogs } from '../agents/catalogs.ts';
import type { Core } from '../core/feature.ts';
import type { Machines } from '../machines/machines.ts';
import type { Indexer } from '../search/indexer.ts';
import type { Terminals } from '../terminals/terminals.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { Setups } from '../worktrees/setups.ts';

export type Parts = Core & {
  agents: Agents;
  catalogs: Catalogs;
  workspaces: Workspaces;
  setups: Setups;
  terminals: Terminals;
  indexer: Indexer;
  machines: Machines;
};
