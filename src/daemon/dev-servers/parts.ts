import type { Core } from '../core/feature.ts';
import type { RunnerLink } from '../runner/link.ts';
import type { Terminals } from '../terminals/terminals.ts';
import type { Ports } from './ports.ts';

export type Parts = Core & { terminals: Terminals; ports: Ports; link: Pick<RunnerLink, 'isOwnBuild'> };
