import { existsSync } from 'node:fs';
import { type Adapter, ALL_CAPABILITIES } from '../adapter.ts';
import { EFFORTS, INSTALL, MODES, RANKS } from './choices.ts';
import { durableSchedulesFile } from './durable-schedules.ts';
import { inspectFolder } from './folder.ts';
import { rulesIn } from './rules.ts';

export const claude: Adapter = {
  label: 'Claude',
  capabilities: ALL_CAPABILITIES,
  modes: MODES,
  ranks: RANKS,
  bypassArgs: ['--dangerously-skip-permissions'],
  efforts: EFFORTS,
  rulesIn,
  inspectFolder,
  startsWithoutTrace: (cwd) => !existsSync(durableSchedulesFile(cwd)),
  // A wrapper script or an argument can depend on the folder in which Claude starts.
  canPark: ({ command, args }) => !command && !args.length,
  check: async (launch) => (await import('./check.ts')).check(launch),
  upkeep: {
    locate: async (launch) => (await import('./program.ts')).locateClaude(launch),
    signIn: ['auth', 'login'],
    install: INSTALL,
    update: ['update'],
    isBundled: true,
    usualHome: '~/.claude',
    signInVariable: 'CLAUDE_CODE_OAUTH_TOKEN',
  },
  canImport: true,
  terminal: {
    program: 'claude',
    resume: '--resume',
    homeVariable: 'CLAUDE_CONFIG_DIR',
    hasNewEntries: async (...args) => (await import('./import/files.ts')).hasNewEntries(...args),
    entriesSince: async (...args) => (await import('./import/entries.ts')).entriesSince(...args),
  },
};
