// Keeps the config in force as its file changes, and serves the calls that show and change settings.
import pLimit from 'p-limit';
import { onProjectProblems, projectProblems } from '../../workspace/project-file.ts';
import type { Calls, Feature } from '../core/feature.ts';
import type { Parts } from './parts.ts';
import { type EditWatch, stampOf, watchEdits } from './watch.ts';

const configFile = () => import('./config-file.ts');
const projectFile = () => import('./project-file.ts');

export function settingsFeature(parts: Parts & { calls: Pick<Calls, 'createSignInLink'> }) {
  const { config, serving, paths, clock, feed, log } = parts;
  const inTurn = pLimit(1);
  let watch: EditWatch | undefined;
  let stopListening: (() => void) | undefined;
  let logged = '';

  async function reload(): Promise<void> {
    if (!watch) return;
    watch.noteRead();
    const before = config.bytes;
    await config.reload().catch((error: unknown) => log('while reading the config', error));
    await serving.movePorts(config.current);
    const problems = [...config.problems, ...serving.portProblems()].join('\n');
    if (problems && problems !== logged) log(`the last good settings stay in force: ${problems}`);
    const isSame = before && config.bytes ? before.equals(config.bytes) : before === config.bytes;
    if (!isSame && !problems) log('applied the changed config');
    if (!isSame || problems !== logged) feed.announce({ type: 'config' });
    logged = problems;
  }

  const calls = {
    getConfig: () =>
      inTurn(async () => {
        // An empty file is left to the watcher, because an editor may be in the middle of saving it.
        if (stampOf(paths.config)) await reload();
        return (await configFile()).viewConfig(parts);
      }),

    changeConfig: (change, _bytes, caller) =>
      inTurn(async () => {
        const { writeConfig, viewConfig } = await configFile();
        const url = serving.url();
        await writeConfig(parts, change, caller).finally(reload);
        // A browser keeps its sign-in by origin, so it needs a new one at the new port.
        const link = caller?.id && !caller.paired && serving.url() !== url && (await parts.calls.createSignInLink({}));
        return { ...viewConfig(parts), movedTo: link ? link.url : undefined };
      }),

    getProjectFile: async ({ cwd }) => (await projectFile()).viewProjectFile(parts, cwd),
    changeProjectFile: async ({ cwd, ...change }, _bytes, caller) =>
      (await projectFile()).changeProjectFile(parts, cwd, change, caller),
  } satisfies Feature['calls'];

  return {
    calls,
    start() {
      watch = watchEdits(clock, paths.config, () => void inTurn(reload));
      stopListening = onProjectProblems(() => {
        for (const problem of projectProblems()) log(`the last good settings stay in force: ${problem}`);
        feed.announce({ type: 'config' });
      });
    },
    stop() {
      stopListening?.();
      watch?.stop();
      watch = undefined;
    },
  } satisfies Feature;
}
