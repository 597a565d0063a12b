// Calls about the daemon itself.
import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { builtFile, VERSION } from '../../system/build.ts';
import { projectProblems } from '../../workspace/project-file.ts';
import type { Core, Feature, Serving } from '../core/feature.ts';
import type { RunnerLink } from '../runner/link.ts';

type Parts = Core & { link: RunnerLink; serving: Serving; startedAt: number };

export function hostFeature({ link, engine, paths, serving, startedAt, config }: Parts) {
  function problems(): string[] | undefined {
    const all = [...config.problems, ...serving.portProblems(), ...projectProblems()];
    return all.length ? all : undefined;
  }

  const calls = {
    status: (_input, _bytes, caller) => ({
      paired: caller?.paired,
      version: VERSION,
      outdated: (statSync(builtFile('daemon.js'), { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > startedAt,
      pid: process.pid,
      runnerPid: link.pid,
      startedAt,
      liveAgents: engine.live.size,
      home: homedir(),
      dataFolder: paths.folder,
      configProblems: problems(),
    }),
    openApi: (input) => serving.openApi(input),
    shutDown({ keepAgents = false }) {
      serving.shutDown(keepAgents);
      return {};
    },
  } satisfies Feature['calls'];
  return { calls };
}
