import type { Agents } from '../agents/agents.ts';
import type { Calls, Core } from '../core/feature.ts';

export type Parts = Core & { agents: Agents; calls: Pick<Calls, 'createThread' | 'deleteThread' | 'stop'> };
