import { RANK } from '../../protocol/ranks.ts';
import type { Adapter } from '../adapter.ts';
import { ask, checkProgram } from '../discovery.ts';
import { errandState } from './errand.ts';
import { ASK_MODE, PROGRAM, SIGN_IN } from './facts.ts';
import { inspectFolder } from './folder.ts';
import { rulesIn } from './rules.ts';

export const opencode: Adapter = {
  label: 'OpenCode',
  startsWithoutTrace: () => true,
  capabilities: {
    steer: true,
    stopTask: true,
    stopSparesTasks: false,
    images: true,
    resume: true,
    fork: true,
    delegate: true,
  },
  // Its MCP servers belong to a folder, not to a session, so no thread could have a credential to itself.
  relaysTools: true,
  // Its other agents can run commands too, unless the user's files say otherwise.
  ranks: { [ASK_MODE]: RANK.asks, build: RANK.anything },
  rulesIn,
  inspectFolder,

  check: (launch) =>
    checkProgram(PROGRAM, launch, async (located) => {
      const state = errandState();
      // It lists only the models that it has a way to call.
      const { code, stdout } = await ask({ ...located, env: { ...located.env, ...state.env } }, ['models']).finally(
        state.remove,
      );
      return code === 0 && !stdout.trim() ? SIGN_IN : undefined;
    }),

  canImport: true,
  terminal: {
    program: 'opencode',
    resume: '--session',
    homeVariable: 'XDG_DATA_HOME',
    hasGoneOn: async (...asked) => (await import('./database.ts')).hasGoneOn(...asked),
    entriesSince: async (...asked) => (await import('./database.ts')).entriesSince(...asked),
  },
};
