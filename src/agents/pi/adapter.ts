import { existsSync } from 'node:fs';
import path from 'node:path';
import { type Adapter, ALL_CAPABILITIES } from '../adapter.ts';
import { EFFORTS, MODES, PROGRAM, RANKS, SIGN_IN } from './facts.ts';
import { rulesIn } from './rules.ts';

/** Pi reads these in the working folder only. */
const PROJECT_RESOURCES = {
  extensions: 'extensions',
  'mcp.json': 'MCP servers',
  'settings.json': 'settings that can name packages, extensions and the shell',
};

export const pi: Adapter = {
  label: 'Pi',
  startsWithoutTrace: () => true,
  capabilities: { ...ALL_CAPABILITIES, stopTask: false },
  relaysTools: true,
  modes: MODES,
  ranks: RANKS,
  rulesIn,
  efforts: EFFORTS,

  inspectFolder: (cwd) =>
    Object.entries(PROJECT_RESOURCES)
      .map(([name, what]) => ({ path: path.join(cwd, '.pi', name), what }))
      .filter((finding) => existsSync(finding.path)),

  async check(launch) {
    const { checkProgram, runProbe } = await import('../discovery.ts');
    return checkProgram(PROGRAM, launch, async (located) => {
      const { stdout } = await runProbe(located, [...launch.args, '--no-approve', '--list-models']);
      return stdout.startsWith('No models available') ? SIGN_IN : undefined;
    });
  },

  upkeep: {
    locate: async (launch) => (await import('../discovery.ts')).locate(PROGRAM, launch),
    signIn: [],
    install: PROGRAM.install,
    update: ['update'],
    usualHome: '~/.pi/agent',
  },
  canImport: true,
  terminal: {
    program: 'pi',
    resume: '--session',
    homeVariable: 'PI_CODING_AGENT_DIR',
    hasNewEntries: async (...args) => (await import('./session-file.ts')).hasNewEntries(...args),
    entriesSince: async (...args) => (await import('./session-file.ts')).entriesSince(...args),
  },
};
