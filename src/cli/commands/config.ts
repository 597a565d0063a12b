import { existsSync } from 'node:fs';
import type { Command } from 'commander';
import { hasCode } from '../../protocol/errors.ts';
import { APPEND, isRecord, valueAt } from '../../protocol/key-paths.ts';
import type { ConfigView, KeyChange } from '../../protocol/settings-files.ts';
import { dataPaths } from '../../system/paths.ts';
import { jsonIn, keyLines, pathOf, problemLines, withDefaults } from '../config-keys.ts';
import { daemon } from '../daemon.ts';
import { add, addGroup } from '../grammar.ts';
import { placeOf } from '../ids.ts';
import { readText } from '../message.ts';
import { readConfig } from '../read-config.ts';
import { clean, oneLine } from '../text/clean.ts';
import { shownPath } from '../text/format.ts';
import { type JsonOption, note, report } from '../text/output.ts';

interface FileOptions extends JsonOption {
  project?: true;
  cwd?: string;
  machine?: string;
}

const paths = dataPaths();

export function define(program: Command): void {
  const group = addGroup(program, 'config', 'show or change settings, or check the config file');
  const inFile = (command: Command) =>
    command
      .option('--project', "the project's .afterturn.json instead of the config")
      .option('-C, --cwd <folder>', "the project's folder; implies --project")
      .option('--machine <name>', 'on another machine');
  inFile(add(group, 'get [key]', 'print the settings, or one such as unattended.dayUsd; secrets are hidden', get));
  inFile(add(group, 'set <key> <value>', 'change a setting to text or JSON; - reads the value from stdin', set));
  inFile(add(group, 'unset <key>', 'go back to its default', unset));
  add(group, 'path', 'print where it is', path);
  add(group, 'init', 'create it, with every setting explained', init);
  add(group, 'check', 'look for mistakes in it', check);
}

/** Reads the chosen file, and returns it with a function that changes one of its keys. */
async function open({ project, cwd: folder, machine }: FileOptions) {
  const client = await daemon();
  const cwd = project || folder ? placeOf(folder, machine).cwd : undefined;
  const view = await (cwd ? client.call('getProjectFile', { cwd, machine }) : client.call('getConfig', { machine }));
  function change(path: KeyChange['path'], value: unknown): Promise<Pick<ConfigView, 'file' | 'version'>> {
    const version = path.some((key) => typeof key === 'number' && key !== APPEND) ? view.version : undefined;
    const input = { changes: [{ path, value }], version, machine };
    return cwd ? client.call('changeProjectFile', { ...input, cwd }) : client.call('changeConfig', input);
  }
  return { view, change };
}

async function get(key: string | undefined, options: FileOptions): Promise<void> {
  const { view } = await open(options);
  const isConfig = 'defaults' in view;
  for (const line of problemLines([...view.problems, ...(isConfig ? view.portProblems : [])])) note(line);
  const values = isConfig ? withDefaults(view.values, view.defaults) : view.values;
  if (key === undefined) return report(options, view, ...keyLines(values));
  const path = pathOf(key, values);
  const value = valueAt(values, path);
  if (value === undefined) note(`${oneLine(key)} is not set.`);
  const lines = isRecord(value) ? keyLines(value, path) : [typeof value === 'string' ? value : JSON.stringify(value)];
  report(options, { path, value: value ?? null }, ...(value === undefined ? [] : lines.map(clean)));
}

async function set(key: string, given: string, options: FileOptions): Promise<void> {
  const text = given === '-' ? await readText(['-']) : given;
  const { view, change } = await open(options);
  const path = pathOf(key, view.values);
  const value = jsonIn(text) ?? text;
  // Where the key takes text, a word such as 8080 or true is meant as text.
  const changed = await change(path, value).catch((error: unknown) => {
    if (typeof value === 'string' || !hasCode(error, 'invalid_input')) throw error;
    return change(path, text).catch(() => Promise.reject(error));
  });
  report(options, changed, `Set ${oneLine(key)} in ${shownPath(changed.file)}.`);
}

async function unset(key: string, options: FileOptions): Promise<void> {
  const { view, change } = await open(options);
  const changed = await change(pathOf(key, view.values), null);
  const outcome = changed.version === view.version ? 'was not set in' : 'was removed from';
  report(options, changed, `${oneLine(key)} ${outcome} ${shownPath(changed.file)}.`);
}

function path(options: JsonOption): void {
  report(options, { path: paths.config, exists: existsSync(paths.config) }, paths.config);
}

async function init(options: JsonOption): Promise<void> {
  const { writeConfigTemplate } = await import('../../config/template.ts');
  const created = writeConfigTemplate(paths);
  const outcome = created ? `Created ${paths.config}.` : `${paths.config} exists, and was left as it is.`;
  report(options, { path: paths.config, created }, outcome, 'A change applies when you save the file.');
}

async function check(options: JsonOption): Promise<void> {
  await readConfig();
  const exists = existsSync(paths.config);
  const none = 'There is no config file, so the defaults apply. `afterturn config init` creates one.';
  report(options, { path: paths.config, exists }, exists ? `${paths.config} is fine.` : none);
}
