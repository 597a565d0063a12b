// Finds the project files that a command would run, judging by its text. Files that it only reads do not count.
import { statSync } from 'node:fs';
import path from 'node:path';
import type { Found } from '../../protocol/agents.ts';
import { isInside } from '../../system/paths.ts';
import { tryOr } from '../../system/try-or.ts';
import { readWhole } from './files.ts';
import { linesRunBy } from './recipes.ts';

interface Project {
  cwd: string;
  root: string;
  /** The number of file lookups is limited, so that an untrusted folder cannot keep the daemon busy. */
  lookupsLeft: number;
}

const MAX_TEXT_CHARS = 200_000;
const MAX_WORDS = 200;
const MAX_FOLDERS = 20;
const MAX_NESTING = 3;
const LOOKUPS_PER_RECIPE_FILE = 200;
const SCRIPT = 'A script that one of these runs';
/** An interpreter runs the next file that is named after it. */
const INTERPRETER =
  /^(\.|source|(ba|z|da|k|fi)?sh|node|deno|bun|tsx|ts-node|(python|pypy)[\d.]*|py|uv|ruby|perl|php|lua|pwsh|powershell|go|java|Rscript|osascript)(\.exe)?$/;
/** These words can come before the actual command. */
const PREFIX =
  /^(\w+=.*|-.*|\d+\w?|exec|env|command|nohup|nice|time|timeout|sudo|xargs|npx|if|then|elif|else|do|while|until|!|\{)$/;
const PACKAGE_MANAGER = /^(npm|pnpm|yarn|bun)$/;
/** These programs run commands from a file with a fixed name. */
const TASK_FILES: [RegExp, string[]][] = [
  [/^pre[-_]commit$/, ['.pre-commit-config.yaml']],
  [/lefthook$/, ['lefthook.yml', '.lefthook.yml', 'lefthook-local.yml']],
];
/** These programs also read a file with a fixed name, but run only some of its recipes. */
const RECIPE_FILES = new Map([
  ['make', ['GNUmakefile', 'makefile', 'Makefile']],
  ['just', ['justfile', 'Justfile', '.justfile']],
]);
const QUOTED = /"([^"\n]*)"|'([^'\n]*)'|\\(.)/g;
/** Matches a command separator, or a word together with the redirection before it, if any. */
const TOKEN = /[;|&\n()`]|([<>]{1,3}[ \t]{0,20})?((?:"[^"\n]*"|'[^'\n]*'|\\.|[^\s;|&()`<>])+)/g;
const SUBSTITUTION = /\$\((?:dirname|git rev-parse|pwd)[^()\n]*\)/g;
/** A variable at the start of a path is assumed to name one of the project's folders. */
const VARIABLE_START = /^(\$\{[^}]*\}|\$\w+|%\w+%)[/\\]/;
const JS_IMPORT = /\b(?:from|import|require)[\s(]{0,20}["'`](\.\.?\/[^"'`\n]+)/g;
const JS_ENDINGS = ['', '.js', '.mjs', '.cjs', '.ts', '/index.js', '/index.ts'];
const PYTHON_IMPORT = /^[ \t]*(?:from|import)[ \t]+\.?([\w.]+)/gm;

export function scriptsNamedIn({ path: file, value }: Pick<Found, 'path' | 'value'>, project: Project): Found[] {
  const own = path.dirname(file);
  if (own.split(path.sep).includes('node_modules')) return [];
  // Settings are in a folder such as `.claude`, but their paths are relative to that folder's parent.
  const folders = [...new Set([project.cwd, project.root, own, path.dirname(own)])];
  const finder = new ScriptFinder(project, folders, isInside(project.root, own) ? [project.root] : [project.root, own]);
  const text = typeof value === 'string' ? value.slice(0, MAX_TEXT_CHARS) : undefined;
  if (text === undefined) finder.inSetting(value);
  else if (/\.[cm]?[jt]sx?$/.test(file))
    for (const [, name = ''] of text.matchAll(JS_IMPORT))
      finder.add([...JS_ENDINGS.map((ending) => name + ending), name.replace(/js$/, 'ts')], [own]);
  else if (file.endsWith('.py'))
    for (const [, name = ''] of text.matchAll(PYTHON_IMPORT)) finder.add(pythonFiles(name));
  else finder.inCommands(text.replace(/^[ \t]*(- )?(command|entry|run):/gm, ''));
  return finder.found;
}

const pythonFiles = (module: string) =>
  ['.py', '/__init__.py', '/__main__.py'].map((ending) => module.replaceAll('.', '/') + ending);

class ScriptFinder {
  readonly found: Found[] = [];
  readonly #project: Project;
  readonly #folders: string[];
  readonly #bounds: string[];
  readonly #recipesRead = new Set<string>();

  /** Relative paths are tried against each of the `folders`. Only files inside one of the `bounds` count. */
  constructor(project: Project, folders: string[], bounds: string[]) {
    this.#project = project;
    this.#folders = folders;
    this.#bounds = bounds;
  }

  inSetting(value: unknown, key = ''): void {
    if (typeof value === 'string') {
      if (!/^(allow|deny|ask|matcher|prompt|description|instructions|env)$/.test(key)) this.inCommands(value);
    } else if (Array.isArray(value)) {
      for (const inner of value) this.inSetting(inner, key);
    } else if (value && typeof value === 'object' && key !== 'env' && key !== 'environment') {
      const { command, args, ...rest } = value as Record<string, unknown>;
      const words = [command, args].flat().filter((word) => typeof word === 'string');
      if (typeof rest.cwd === 'string') this.#folders.push(path.resolve(this.#folders[0] ?? '', rest.cwd));
      this.#inCommand(words, 0);
      for (const [name, inner] of Object.entries(rest)) this.inSetting(inner, name);
    }
  }

  inCommands(text: string, nesting = 0): void {
    let words: string[] = [];
    const plain = `${text}\n`.replace(/^[ \t]*#.*/gm, '').replace(SUBSTITUTION, '$FOLDER');
    for (const [, redirection, word] of plain.matchAll(TOKEN)) {
      if (word === undefined) {
        this.#inCommand(words, nesting);
        words = [];
      } else if (!redirection) words.push(word.replace(QUOTED, '$1$2$3'));
    }
  }

  /** Adds the names that are existing files, and returns whether there were any. */
  add(names: string[], folders = this.#folders): boolean {
    const files = this.#filesNamed(names, folders);
    this.found.push(...files.map((file) => ({ path: file, what: SCRIPT })));
    return files.length > 0;
  }

  #inCommand(words: string[], nesting: number): void {
    const first = words.findIndex((word) => !PREFIX.test(word));
    let awaitsScript = false;
    for (const [at, word] of words.slice(0, MAX_WORDS).entries()) {
      const before = words[at - 1] ?? '';
      const program = path.basename(word);
      const isOption = word.startsWith('-');
      if (/\s/.test(word) && nesting < MAX_NESTING && (at === 0 || /^-\w*c$/.test(before)))
        this.inCommands(word, nesting + 1);
      if (at === first && /[/\\]/.test(word)) this.add([word]);
      if (words[first] === 'cd' && at > first)
        this.#folders.push(path.resolve(this.#folders[0] ?? '', word.replace(VARIABLE_START, '')));
      if (before === '-m') {
        // The arguments after a Python module are its input, not scripts.
        if (awaitsScript) this.add(pythonFiles(word));
        awaitsScript = false;
      } else if (awaitsScript && this.add([word.replace(/^--?[\w-]+=/, '')]))
        awaitsScript = isOption || /^(-r|--require|--import|--loader)$/.test(before);
      if (INTERPRETER.test(program) && (word !== '.' || at === first)) awaitsScript = true;
      if (PACKAGE_MANAGER.test(program)) this.#addPackageScript(words.slice(at + 1, MAX_WORDS));
      const recipeFiles = RECIPE_FILES.get(program);
      if (recipeFiles) this.#addRecipes(recipeFiles, words.slice(at + 1, MAX_WORDS));
      for (const [name, files] of TASK_FILES) if (name.test(program.replace(/^-m/, ''))) this.add(files);
    }
  }

  /** The whole file needs trust, but only the recipes that run are followed: others name code that the agent edits. */
  #addRecipes(names: string[], words: string[]): void {
    for (const file of this.#filesNamed(names, this.#folders)) {
      this.found.push({ path: file, what: SCRIPT, runsNothing: true });
      const run = [file, ...words].join(' ');
      if (this.#recipesRead.has(run) || this.#project.lookupsLeft < 0) continue;
      this.#project.lookupsLeft -= LOOKUPS_PER_RECIPE_FILE;
      this.#recipesRead.add(run);
      if (!this.#folders.includes(path.dirname(file))) this.#folders.push(path.dirname(file));
      this.inCommands(linesRunBy(words, readWhole(file)?.slice(0, MAX_TEXT_CHARS) ?? ''));
    }
  }

  #addPackageScript(words: string[]): void {
    const name = words.find((word) => !/^(-.*|run|run-script)$/.test(word));
    for (const file of name ? this.#filesNamed(['package.json'], this.#folders) : []) {
      const scripts = packageScripts(file);
      for (const each of [`pre${name}`, `${name}`, `post${name}`]) {
        const value = scripts[each];
        if (typeof value === 'string')
          this.found.push({ path: file, what: `The script "${each}", which one of these runs`, value });
      }
    }
  }

  #filesNamed(names: string[], folders: string[]): string[] {
    if (this.#project.lookupsLeft < 0) return [];
    const relative = names.map((name) => name.replace(/^file:\/\//, '').replace(VARIABLE_START, ''));
    const files = new Set(
      folders.slice(0, MAX_FOLDERS).flatMap((folder) => relative.map((name) => path.resolve(folder, name))),
    );
    this.#project.lookupsLeft -= files.size;
    return [...files].filter((file) => this.#bounds.some((bound) => isInside(bound, file)) && isFile(file));
  }
}

const packageScripts = (file: string) => tryOr(() => JSON.parse(readWhole(file) ?? '').scripts ?? {}, {});

const isFile = (file: string) => tryOr(() => statSync(file, { throwIfNoEntry: false })?.isFile() ?? false, false);
