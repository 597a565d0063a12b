// Reads the content of everything found in a folder, so that the user's trust applies to exactly that content.
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { parse as parseToml } from 'smol-toml';
import type { Found } from '../protocol/agents.ts';
import { tryOr } from '../system/try-or.ts';
import { scriptsNamedIn } from './common/named-scripts.ts';
import { parseSettings } from './common/rules.ts';
import { realPath, repositoryOf } from './folders.ts';

export interface Content {
  path: string;
  what: string;
  text: string;
}

const MAX_FILES = 5000;
const MAX_SCRIPTS = 500;
const MAX_LOOKUPS = 20_000;
const MAX_FILE_BYTES = 2 * 1024 * 1024;
const TOO_MANY = 'Too many files to look through, so a change can go unnoticed';
/** These are skipped, because programs write to them as they run. */
const GENERATED = /^(node_modules|__pycache__|\.git|\.DS_Store)$/;
/** These keys only choose a model or an appearance, so changing them in a settings file needs no new trust. */
const HARMLESS_KEY =
  /^(\$schema|model|theme|ui|default(Model|Provider|ThinkingLevel)|enabledModels|hideThinkingBlock|compaction)$/;

export const rootOf = (folder: string) => repositoryOf(folder) ?? folder;

/** Expands each found folder into its files, and adds every script that any of the findings would run. */
export function contentsOf(found: Found[], cwd: string): Content[] {
  const contents = new Map<string, Content>();
  const add = (content: Content) => contents.set(`${content.path}\0${content.text}`, content);
  const project = { cwd, root: rootOf(cwd), lookupsLeft: MAX_LOOKUPS };
  const sources = found.flatMap((each) => (each.value === undefined ? filesOf(each) : each));
  const seen = new Set(sources.flatMap(({ path, value }) => (value === undefined ? path : [])));
  let scripts = 0;
  for (const source of sources) {
    const { path: file, what, value = read(file) } = source;
    add({ path: file, what, text: typeof value === 'string' ? value : JSON.stringify(value, sortKeys, 2) });
    for (const script of source.runsNothing ? [] : scriptsNamedIn({ path: file, value }, project)) {
      if (script.value === undefined ? seen.has(script.path) : seen.has(script.path + script.what)) continue;
      seen.add(script.value === undefined ? script.path : script.path + script.what);
      if (++scripts <= MAX_SCRIPTS) sources.push(script);
    }
  }
  if (scripts > MAX_SCRIPTS || project.lookupsLeft < 0) add({ path: cwd, what: TOO_MANY, text: '' });
  return [...contents.values()];
}

/** This follows symbolic links, because the agents do. */
function filesOf(found: Found): Found[] {
  const files: Found[] = [];
  const entries = [found.path];
  const seen = new Set<string>();
  for (const entry of entries) {
    if (entries.length > MAX_FILES) return [...files, { path: found.path, what: TOO_MANY, value: '' }];
    const names = namesIn(entry);
    if (!names) files.push({ ...found, path: entry });
    else if (!seen.has(realPath(entry))) {
      seen.add(realPath(entry));
      entries.push(...names.filter((name) => !GENERATED.test(name)).map((name) => path.join(entry, name)));
    }
  }
  return files;
}

export function namesIn(folder: string): string[] | undefined {
  return tryOr(() => (statSync(folder).isDirectory() ? readdirSync(folder).slice(0, MAX_FILES) : undefined), undefined);
}

/** Settings are parsed, so that a change of formatting does not count as a change. */
function read(file: string): unknown {
  const text = textOf(file);
  try {
    const settings = /\.jsonc?$/.test(file) ? parseSettings(text) : file.endsWith('.toml') ? parseToml(text) : text;
    if (!/^settings\./.test(path.basename(file)) || typeof settings !== 'object') return settings ?? text;
    return Object.fromEntries(Object.entries(settings).filter(([key]) => !HARMLESS_KEY.test(key)));
  } catch {
    return text;
  }
}

function textOf(file: string): string {
  try {
    const stats = statSync(file);
    // Reading a pipe or a device would block.
    if (!stats.isFile()) return '(not a plain file)';
    if (stats.size > MAX_FILE_BYTES) return `(${stats.size} bytes, changed ${stats.ctime.toISOString()})`;
    const bytes = readFileSync(file);
    const text = bytes.toString();
    if (!text.includes('\uFFFD')) return text;
    // Different invalid bytes can decode to the same text, so a hash of the bytes is added.
    const sum = `(${bytes.length} bytes, SHA-256 ${createHash('sha256').update(bytes).digest('hex')})`;
    return bytes.includes(0) ? sum : `${text}\n${sum}`;
  } catch {
    return '(could not be read)';
  }
}

function sortKeys(_key: string, value: unknown): unknown {
  if (!value || typeof value !== 'object' || Array.isArray(value)) return value;
  return Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)));
}
