import type { Core } from '../core/feature.ts';
import type { Terminals } from '../terminals/terminals.ts';
import type { Workspaces } from '../workspace/workspaces.ts';
import type { Setups } from './setups.ts';

export type Parts = Core & { workspaces: Workspaces; setups: Setups; terminals: Terminals };
