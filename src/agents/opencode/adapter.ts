import { RANK } from '../../protocol/ranks.ts';
import { type Adapter, ALL_CAPABILITIES } from '../adapter.ts';
import { ASK_MODE, PROGRAM, SIGN_IN } from './facts.ts';
import { inspectFolder } from './folder.ts';
import { rulesIn } from './rules.ts';
import { temporaryState } from './temporary-state.ts';

export const opencode: Adapter = {
  label: 'OpenCode',
  startsWithoutTrace: () => true,
  capabilities: { ...ALL_CAPABILITIES, stopSparesTasks: false },
  // OpenCode's MCP servers belong to a folder, not a session, so a thread could not have its own MCP credential.
  relaysTools: true,
  // OpenCode's other modes have no rank, because they can run commands unless the user's config forbids it.
  ranks: { [ASK_MODE]: RANK.asks, build: RANK.anything },
  rulesIn,
  inspectFolder,

  async check(launch) {
    const { checkProgram, runProbe } = await import('../discovery.ts');
    return checkProgram(PROGRAM, launch, async (located) => {
      const state = temporaryState();
      // OpenCode lists only the models that it has credentials for, so an empty list means that it is signed out.
      const { code, stdout } = await runProbe({ ...located, env: { ...located.env, ...state.env } }, [
        'models',
      ]).finally(state.remove);
      return code === 0 && !stdout.trim() ? SIGN_IN : undefined;
    });
  },

  upkeep: {
    locate: async (launch) => (await import('../discovery.ts')).locate(PROGRAM, launch),
    signIn: ['auth', 'login'],
    install: PROGRAM.install,
    update: ['upgrade'],
    usualHome: '~/.local/share',
  },
  canImport: true,
  terminal: {
    program: 'opencode',
    resume: '--session',
    homeVariable: 'XDG_DATA_HOME',
    hasNewEntries: async (...args) => (await import('./database.ts')).hasNewEntries(...args),
    entriesSince: async (...args) => (await import('./database.ts')).entriesSince(...args),
  },
};
