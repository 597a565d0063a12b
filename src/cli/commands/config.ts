import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { dataPaths } from '../../system/paths.ts';
import { add, addGroup } from '../grammar.ts';
import { readConfig } from '../read-config.ts';
import { type JsonOption, report } from '../text/output.ts';

const paths = dataPaths();

export function define(program: Command): void {
  const group = addGroup(program, 'config', 'find, create or check the config file');
  add(group, 'path', 'print where it is', path);
  add(group, 'init', 'create it, with every setting explained', init);
  add(group, 'check', 'look for mistakes in it', check);
}

function path(options: JsonOption): void {
  report(options, { path: paths.config, exists: existsSync(paths.config) }, paths.config);
}

async function init(options: JsonOption): Promise<void> {
  const { writeConfigTemplate } = await import('../../config/template.ts');
  const created = writeConfigTemplate(paths);
  const outcome = created ? `Created ${paths.config}.` : `${paths.config} exists, and was left as it is.`;
  report(options, { path: paths.config, created }, outcome, 'After an edit, run `afterturn daemon restart`.');
}

async function check(options: JsonOption): Promise<void> {
  await readConfig();
  const exists = existsSync(paths.config);
  const none = 'There is no config file, so the defaults apply. `afterturn config init` creates one.';
  report(options, { path: paths.config, exists }, exists ? `${paths.config} is fine.` : none);
}
