import { type Adapter, ALL_CAPABILITIES } from '../adapter.ts';
import { CODEX } from './facts.ts';
import { inspectFolder } from './folder.ts';
import { MODES, RANKS } from './modes.ts';
import { rulesIn } from './rules.ts';

export const codex: Adapter = {
  label: 'Codex',
  startsWithoutTrace: () => true,
  capabilities: ALL_CAPABILITIES,
  modes: MODES,
  ranks: RANKS,
  rulesIn,
  inspectFolder,
  check: async (launch) => (await import('./program.ts')).check(launch),
  upkeep: {
    locate: async (launch) => (await import('../discovery.ts')).locate(CODEX, launch),
    signIn: ['login'],
    install: CODEX.install,
    update: ['update'],
    usualHome: '~/.codex',
  },
  canImport: true,
  terminal: {
    program: 'codex',
    resume: 'resume',
    homeVariable: 'CODEX_HOME',
    isExclusive: true,
    hasNewEntries: async (...args) => (await import('./files.ts')).hasNewEntries(...args),
  },
};
