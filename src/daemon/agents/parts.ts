import type { Core } from '../core/feature.ts';
import type { Agents } from './agents.ts';
import type { Catalogs } from './catalogs.ts';

export type Parts = Core & { agents: Agents; catalogs: Catalogs };
