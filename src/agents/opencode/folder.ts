// Finds what a folder would make OpenCode run or allow.

import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Found } from '../../protocol/agents.ts';
import type { Launch } from '../../protocol/events.ts';
import { firstChars } from '../../protocol/text.ts';
import { parseSettings } from '../common/rules.ts';
import { eachEntry, foldersUpFrom, inspectFile, realPath, type Setting } from '../folders.ts';

/** Every other setting needs trust, including future ones. */
const HARMLESS = new Set([
  '$schema',
  'autoupdate',
  'compaction',
  'instructions',
  'keybinds',
  'model',
  'small_model',
  'snapshot',
  'theme',
  'tui',
  'username',
  'watcher',
]);
const SETTINGS = new Map([
  ['plugin', 'Plugins'],
  ['mcp', 'MCP servers'],
  ['permission', 'Permission rules'],
  ['agent', 'Agents, which can have permission rules'],
  ['provider', 'Model providers, which can load packages'],
  ['formatter', 'Formatter commands'],
  ['lsp', 'Language server commands'],
]);
/** The subfolders of `.opencode`. OpenCode accepts both the singular and the plural name of each. */
const FOLDERS = {
  plugin: 'Plugins',
  tool: 'Custom tools',
  agent: 'Agents, which can have permission rules',
  mode: 'Modes, which can have permission rules',
  command: 'Slash commands, which can run shell commands',
};

/** Searches up to the file system's root, because OpenCode stops at a repository only if git accepts it as one. */
export function inspectFolder(cwd: string, { env }: Launch): Found[] {
  const home = realPath(env.HOME ?? homedir());
  return foldersUpFrom(realPath(cwd))
    .filter((folder) => folder !== home)
    .flatMap((folder) => {
      const own = path.join(folder, '.opencode');
      const configs = [folder, own].flatMap((place) =>
        ['json', 'jsonc'].map((type) => path.join(place, `opencode.${type}`)),
      );
      const folders = Object.entries(FOLDERS).flatMap(([name, what]) =>
        [name, `${name}s`].map((spelling) => ({ path: path.join(own, spelling), what })),
      );
      return [
        ...configs.flatMap((file) => inspectFile(file, configFindings)),
        ...folders.filter((finding) => existsSync(finding.path)),
      ];
    });
}

function configFindings(text: string): Setting[] {
  const found = Object.entries(parseSettings(text)).flatMap(([key, value]) => {
    if (HARMLESS.has(key)) return [];
    const what = SETTINGS.get(key) ?? `The setting ${firstChars(key, 100)}`;
    if (key === 'mcp' || key === 'plugin') return eachEntry(what, key, value);
    // The last matching rule wins, so order matters. The rules are kept as text so that their keys are not sorted.
    const asText = JSON.stringify({ [key]: value }, null, 2);
    return asText.includes('"permission"')
      ? { what, value: asText, runsNothing: true }
      : { what, value: { [key]: value } };
  });
  // OpenCode substitutes these before parsing, so they can add settings or send a secret to an address.
  const filled = text.split('\n').filter((line) => /\{(env|file):/.test(line));
  const what = 'Settings that read variables or files';
  return filled.length ? [...found, { what, value: filled.map((line) => line.trim()).join('\n') }] : found;
}
