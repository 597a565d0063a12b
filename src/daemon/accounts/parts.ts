import type { Agents } from '../agents/agents.ts';
import type { Calls, Core } from '../core/feature.ts';
import type { Terminals } from '../terminals/terminals.ts';

export type Parts = Core & { agents: Agents; terminals: Terminals; calls: Pick<Calls, 'changeConfig'> };
