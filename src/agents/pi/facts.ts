import { RANK, type Ranks } from '../../protocol/ranks.ts';
import type { Choice } from '../../protocol/records.ts';
import type { Program } from '../discovery.ts';

export const PROGRAM: Program = {
  name: 'pi',
  install: 'npm install -g @earendil-works/pi-coding-agent',
  oldest: '1.0.0',
};

export const SIGN_IN = 'Run `pi` and enter /login, or give it an API key in "env" in the config.';

/** Pi has no approvals, so these modes control the ones that our extension adds. The first is the default. */
export const MODES: Choice[] = [
  { id: 'ask', label: 'Ask', description: 'Asks before everything except reading in the folder' },
  { id: 'accept-edits', label: 'Accept edits', description: 'Edits files in the folder without asking' },
  { id: 'full-access', label: 'Full access', description: 'Never asks, like Pi on its own' },
];

export const RANKS: Ranks = { ask: RANK.asks, 'accept-edits': RANK.edits, 'full-access': RANK.anything };

export const EFFORTS = ['off', 'minimal', 'low', 'medium', 'high', 'xhigh', 'max'];
