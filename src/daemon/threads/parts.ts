import type { Catalogs } from '../agents/catalogs.ts';
import type { Machines } from '../machines/machines.ts';
import type { Indexer } from '../search/indexer.ts';
import type { Parts as WorktreeParts } from '../worktrees/parts.ts';

export type Parts = WorktreeParts & {
  catalogs: Catalogs;
  indexer: Indexer;
  machines: Machines;
};
