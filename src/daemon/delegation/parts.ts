import type { Agents } from '../agents/agents.ts';
import type { Calls, Core, Serving } from '../core/feature.ts';

export type Parts = Core & {
  agents: Agents;
  serving: Serving;
  calls: Pick<Calls, 'createThread' | 'deleteThread' | 'stop' | 'startDevServer' | 'getDevServer'>;
};
