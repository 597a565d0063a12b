// Calls about the daemon itself.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { builtFile, VERSION } from '../../system/build.ts';
import { mayBeRepository } from '../../workspace/repository.ts';
import { backUp } from '../backup/backup.ts';
import type { Calls } from '../core/calls.ts';
import type { Daemon } from '../daemon.ts';
import { worktreesOutside } from '../workspace/worktree-folder.ts';

export interface Serving {
  url(): string;
  shutDown(keepAgents: boolean): void;
}

export function hostCalls(daemon: Daemon, serving: Serving) {
  const { link, engine, access, callLog, paths, startedAt } = daemon;
  return {
    status: (_input, _bytes, caller) => ({
      paired: caller?.paired,
      version: VERSION,
      outdated: (statSync(builtFile('daemon.js'), { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > startedAt,
      pid: process.pid,
      runnerPid: link.pid,
      startedAt,
      liveAgents: engine.ledger.live.size,
      home: homedir(),
      dataFolder: paths.folder,
    }),

    shutDown({ keepAgents = false }) {
      serving.shutDown(keepAgents);
      return {};
    },

    async backUp({ path }) {
      engine.flush();
      return { path: await backUp(daemon, path), worktreesOutside: worktreesOutside(daemon) };
    },

    cancelCall: ({ key }, _bytes, caller) => callLog.cancel(key, caller),

    // In the fragment, the code reaches no server log and no Referer.
    createSignInLink({ threadId, cwd }) {
      const fragment = new URLSearchParams({ code: access.createCode({ paired: false }).code });
      if (cwd && mayBeRepository(cwd)) fragment.set('folder', cwd);
      return { url: `${serving.url()}/${threadId ? `threads/${threadId}` : ''}#${fragment}` };
    },
    signIn: ({ code, name }) => ({ token: access.redeem(code, name) }),
  } satisfies Partial<Calls>;
}
