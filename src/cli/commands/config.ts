import { existsSync } from 'node:fs';
import { loadConfig } from '../../config/load.ts';
import { writeConfigTemplate } from '../../config/template.ts';
import { dataPaths } from '../../system/paths.ts';
import { type JsonOption, report } from '../text/output.ts';

const paths = dataPaths();

export function path(options: JsonOption): void {
  report(options, { path: paths.config, exists: existsSync(paths.config) }, paths.config);
}

export function init(options: JsonOption): void {
  const created = writeConfigTemplate(paths);
  const outcome = created ? `Created ${paths.config}.` : `${paths.config} exists, and was left as it is.`;
  report(options, { path: paths.config, created }, outcome, 'After an edit, run `afterturn daemon restart`.');
}

export async function check(options: JsonOption): Promise<void> {
  await loadConfig(paths);
  const exists = existsSync(paths.config);
  const none = 'There is no config file, so the defaults apply. `afterturn config init` creates one.';
  report(options, { path: paths.config, exists }, exists ? `${paths.config} is fine.` : none);
}
