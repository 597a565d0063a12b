// Finds what a `.codex` folder can make Codex do. Codex loads it only once the project is trusted in Codex's own
// config, but any Codex client can grant that at any time, so the folder is always reported.
import fs from 'node:fs';
import path from 'node:path';
import { parse } from 'smol-toml';
import type { Found } from '../../protocol/agents.ts';
import type { Launch } from '../../protocol/events.ts';
import { tryOr } from '../../system/try-or.ts';
import { eachEntry, foldersUpFrom, homeIn, inspectFile, realPath, type Setting } from '../folders.ts';

/** Every other key needs trust, including the ones that future releases add. */
const HARMLESS_KEY =
  /^(model|review_model|personality|tui|(plan_mode|model)_reasoning_\w+|model_verbosity|model_context_window|model_auto_compact_token_limit|developer_instructions|project_doc_\w+)$/;
const KEY_MEANINGS: [RegExp, string][] = [
  [/^mcp_servers$/, 'MCP servers'],
  [/^hooks$/, 'Hooks'],
  [/^(plugins|marketplaces)$/, 'Plugins'],
  [/^(approval|sandbox)|permissions$/, 'Permission settings'],
];

export function inspectFolder(cwd: string, { env }: Launch): Found[] {
  const own = [env.CODEX_HOME, path.join(homeIn(env), '.codex')].map((folder) => folder && realPath(folder));
  // The search goes above the repository, because the user's config can put the project's root there.
  return foldersUpFrom(cwd)
    .map((folder) => path.join(folder, '.codex'))
    .filter((layer) => fs.existsSync(layer) && !own.includes(realPath(layer)))
    .flatMap((layer) => [
      ...inspectFile(path.join(layer, 'config.toml'), risksIn),
      ...filesIn(layer, /^hooks\.json$/, 'Hooks'),
      ...filesIn(path.join(layer, 'rules'), /\.rules$/, 'Command rules'),
      ...filesIn(path.join(layer, 'agents'), /^[^.]+$|\.toml$/, 'Subagent roles'),
    ]);
}

function risksIn(config: string): Setting[] {
  return Object.entries(parse(config)).flatMap(([key, value]) => {
    if (HARMLESS_KEY.test(key)) return [];
    const what = KEY_MEANINGS.find(([pattern]) => pattern.test(key))?.[1] ?? `The setting ${key}`;
    return /^(mcp_servers|hooks|plugins)$/.test(key) ? eachEntry(what, key, value) : { what, value: { [key]: value } };
  });
}

function filesIn(folder: string, pattern: RegExp, what: string): Found[] {
  const names = tryOr(() => fs.readdirSync(folder), []).filter((name) => pattern.test(name));
  return names.map((name) => ({ path: path.join(folder, name), what }));
}
