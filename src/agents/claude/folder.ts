// Finds what a folder would make Claude run or allow. The locations come from tracing the file access of CLI 2.1.358.
import path from 'node:path';
import type { Found } from '../../protocol/agents.ts';
import type { Launch } from '../../protocol/events.ts';
import { readWhole } from '../common/files.ts';
import { namesIn } from '../folder-contents.ts';
import { foldersUpFrom, homeIn, inspectFile, realPath, repositoryOf } from '../folders.ts';
import { definitionFindings, mcpFindings, scheduleFindings, settingsFindings } from './folder-rules.ts';
import { ownRuleTest } from './own-rules.ts';

const MAX_ENTRIES = 5000;

export function inspectFolder(cwd: string, { env }: Launch, stateFolder: string): Found[] {
  const home = realPath(homeIn(env));
  const own = [path.join(home, '.claude'), env.CLAUDE_CONFIG_DIR ?? []].flat().map(realPath);
  const start = realPath(cwd);
  const upward = foldersUpFrom(start);
  const repository = repositoryOf(start);
  const checkouts = repository ? [repository, ...mainCheckoutOf(repository)] : [];
  const project = repository ? upward.slice(0, upward.indexOf(repository) + 1) : upward;
  const isOwnRule = ownRuleTest(stateFolder, projectOf(start));
  const configs = (folders: string[]) =>
    [...new Set(folders.map((folder) => path.join(folder, '.claude')))].filter((one) => !own.includes(realPath(one)));

  return [
    ...configs([start, ...checkouts]).flatMap((config) => [
      ...inspectFile(path.join(config, 'settings.json'), settingsFindings),
      ...inspectFile(path.join(config, 'settings.local.json'), (text) => settingsFindings(text, isOwnRule)),
    ]),
    ...upward.flatMap((folder) => inspectFile(path.join(folder, '.mcp.json'), mcpFindings)),
    ...configs([start]).flatMap((config) =>
      inspectFile(path.join(config, 'scheduled_tasks.json'), (text) => scheduleFindings(text, isOwnRule)),
    ),
    ...configs([...project, ...checkouts]).flatMap((config) =>
      ['skills', 'agents', 'commands', 'workflows'].flatMap((name) => inspectDefinitions(path.join(config, name))),
    ),
  ];
}

/** Returns the folder whose local settings Claude writes to when it runs in `cwd`. */
export function projectOf(cwd: string): string {
  const start = realPath(cwd);
  const repository = repositoryOf(start);
  return repository ? (mainCheckoutOf(repository)[0] ?? repository) : start;
}

/** This follows symbolic links, because Claude does. */
function inspectDefinitions(root: string): Found[] {
  const findings: Found[] = [];
  const entries = [root];
  const seen = new Set<string>();
  for (const entry of entries) {
    if (entries.length > MAX_ENTRIES) return [...findings, { path: root, what: 'Too many files to look through' }];
    const name = path.basename(entry);
    const names = namesIn(entry);
    if (name === '.claude-plugin') findings.push({ path: path.dirname(entry), what: 'A plugin' });
    else if (names) {
      if (!seen.has(realPath(entry))) entries.push(...names.map((inner) => path.join(entry, inner)));
      seen.add(realPath(entry));
    } else if (/\.md$/i.test(name)) findings.push(...inspectFile(entry, definitionFindings));
    else if (path.basename(root) === 'workflows' && entry !== root) findings.push({ path: entry, what: 'A workflow' });
  }
  return findings;
}

/** In a linked worktree, Claude also reads the settings of the main checkout. */
function mainCheckoutOf(repository: string): string[] {
  const gitFolder = readWhole(path.join(repository, '.git'))?.match(/^gitdir: *(.+)/)?.[1];
  if (!gitFolder) return [];
  const linked = path.resolve(repository, gitFolder.trim());
  const common = readWhole(path.join(linked, 'commondir'));
  if (!common) return [];
  const shared = path.resolve(linked, common.trim());
  return [realPath(path.basename(shared) === '.git' ? path.dirname(shared) : shared)];
}
