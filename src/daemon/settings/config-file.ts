// Shows and changes the config file.
import { accessSync, constants, existsSync, realpathSync, statSync } from 'node:fs';
import { DEFAULTS, inForce, readConfigFile } from '../../config/load.ts';
import { CONFIG_FORMAT } from '../../config/parse.ts';
import { withoutSecrets } from '../../config/secrets.ts';
import { CONFIG_TEMPLATE, writeConfigSchema } from '../../config/template.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { ConfigView, FileChange } from '../../protocol/settings-files.ts';
import { projectProblems } from '../../workspace/project-file.ts';
import type { Caller } from '../core/feature.ts';
import { diskError } from '../files/area.ts';
import { replaceFile } from '../files/replace.ts';
import { changed, stale, versionOf } from './changes.ts';
import type { Parts } from './parts.ts';

export function viewConfig({ config, paths, serving }: Parts): ConfigView {
  return {
    file: paths.config,
    version: versionOf(config.bytes),
    values: withoutSecrets(config.written) as ConfigView['values'],
    defaults: DEFAULTS,
    problems: config.problems,
    portProblems: serving.portProblems(),
    projectProblems: projectProblems(),
  };
}

/** Writes the file. The caller then reloads it, also after a failure, because the ports may have moved. */
export async function writeConfig({ paths, cleanups, serving, config }: Parts, change: FileChange, caller?: Caller) {
  const file = existsSync(paths.config) ? realpathSync.native(paths.config) : paths.config;
  const statsNow = () => statSync(paths.config, { throwIfNoEntry: false });
  const stats = statsNow();
  const editable = { ...CONFIG_FORMAT, file: paths.config, blank: CONFIG_TEMPLATE, shown: withoutSecrets };
  const next = changed({ ...editable, kind: 'config' }, readConfigFile(paths.config), change, caller);
  if (!next) return;
  const url = serving.url();
  try {
    // A rename would also replace a file that the user has made read-only.
    if (stats) accessSync(file, constants.W_OK);
    // A port that cannot be opened is not saved, because it would keep the next daemon from starting.
    if (change.changes.some(({ path }) => path[0] === 'port' || path[0] === 'remoteAccess')) {
      const known = serving.portProblems();
      await serving.movePorts(inForce(next.values));
      const isChanged = (problem: string) =>
        !known.includes(problem) || change.changes.some(({ path }) => problem.startsWith(String(path[0])));
      const problems = serving.portProblems().filter(isChanged);
      if (problems.length) throw new AfterturnError('invalid_input', `${problems.join('\n')}\nNothing was saved.`);
    }
    if (!stats) writeConfigSchema(paths);
    if (!(await replaceFile(cleanups, next.bytes, { file, stats, statsNow, newMode: 0o600 })))
      throw stale(paths.config);
  } catch (error) {
    // A config without a port would leave the daemon on the new one.
    if (serving.url() !== url) await serving.movePorts({ ...config.current, port: Number(new URL(url).port) });
    throw diskError(error, `${paths.config} cannot be saved`);
  }
}
