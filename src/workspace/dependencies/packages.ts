// Finds the folders of a checkout that have a lockfile, and the command that installs what each one locks.
import { existsSync } from 'node:fs';
import fs from 'node:fs/promises';
import path from 'node:path';
import { quoted } from '../../system/shell.ts';
import { git, shownPath, splitNul } from '../git.ts';

export const NODE_MODULES = 'node_modules';
export const MANIFEST = 'package.json';
export type Manager = 'npm' | 'pnpm' | 'yarn' | 'bun';

interface Lockfile {
  name: string;
  install: string;
  /** Lockfiles of one language are alternatives, so only one of them counts in a folder. */
  language: string;
  manager?: Manager;
}

const node = (name: string, manager: Manager, install: string) => ({ name, manager, install, language: 'node' });
/** Of one language, the first that is present wins. No command may rewrite its lockfile. */
const LOCKFILES: Lockfile[] = [
  node('pnpm-lock.yaml', 'pnpm', 'pnpm install --frozen-lockfile'),
  node('yarn.lock', 'yarn', 'yarn install --frozen-lockfile'),
  node('bun.lock', 'bun', 'bun install --frozen-lockfile'),
  node('bun.lockb', 'bun', 'bun install --frozen-lockfile'),
  node('npm-shrinkwrap.json', 'npm', 'npm ci'),
  node('package-lock.json', 'npm', 'npm ci'),
  { name: 'deno.lock', language: 'node', install: 'deno install --frozen' },
  { name: 'uv.lock', language: 'python', install: 'uv sync --frozen' },
  { name: 'poetry.lock', language: 'python', install: 'poetry install' },
  { name: 'pdm.lock', language: 'python', install: 'pdm sync' },
  { name: 'Pipfile.lock', language: 'python', install: 'pipenv sync --dev' },
  { name: 'Gemfile.lock', language: 'ruby', install: 'bundle install' },
  { name: 'composer.lock', language: 'php', install: 'composer install' },
  { name: 'Cargo.lock', language: 'rust', install: 'cargo fetch --locked' },
  { name: 'go.sum', language: 'go', install: 'go mod download' },
  { name: 'mix.lock', language: 'elixir', install: 'mix deps.get' },
  { name: 'pubspec.lock', language: 'dart', install: 'dart pub get' },
];
/** Besides the manifests and the lockfile, these decide what an install puts on disk. */
const SETTINGS =
  /(^|\/)(\.npmrc|\.yarnrc(\.yml)?|pnpm-workspace\.yaml|\.pnpmfile\.cjs|bunfig\.toml|patches\/.+\.patch)$/;
const MAX_READ_BYTES = 64 * 1024 * 1024;

/** A folder that is installed as a whole. All paths are from the top of the checkout. */
export interface PackageRoot extends Lockfile {
  folder: string;
  /** Its own folder and those of its workspaces, for Node. */
  members: string[];
  settings: string[];
}

/** Returns nothing for a link, since a repository could point one at a device or at a file of the user's. */
export async function readText(file: string): Promise<string | undefined> {
  const stats = await fs.lstat(file).catch(() => undefined);
  return stats?.isFile() && stats.size <= MAX_READ_BYTES ? fs.readFile(file, 'utf8') : undefined;
}

export async function readJson<Value>(file: string): Promise<Value | undefined> {
  try {
    return JSON.parse((await readText(file))?.replace(/^\uFEFF/, '') ?? '') ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * Lists what the checkout at `root` needs installed. Lockfiles below the top often belong to examples and test fixtures,
 * so one counts only if `project` has it installed, if `cwd` is in its folder, or if it is just below a top that has none.
 */
export async function packageRoots(root: string, project: string, cwd: string): Promise<PackageRoot[]> {
  const files = splitNul(await git(['ls-files', '-z'], { cwd: root })).map(shownPath);
  const tracked = new Set(files);
  const folderOf = path.posix.dirname;
  const named = (name: string) => files.filter((file) => file === name || file.endsWith(`/${name}`)).map(folderOf);
  const found: Omit<PackageRoot, 'members' | 'settings'>[] = [];
  for (const lockfile of LOCKFILES)
    for (const folder of named(lockfile.name)) {
      if (lockfile.manager && !tracked.has(path.posix.join(folder, MANIFEST))) continue;
      const at = found.findIndex((other) => other.folder === folder && other.language === lockfile.language);
      if (at < 0) found.push({ ...lockfile, folder });
      else if (lockfile.manager && lockfile.manager === (await managerIn(path.join(project, folder))))
        found[at] = { ...lockfile, folder };
    }

  const nodeFolders = new Set(found.filter(({ manager }) => manager).map(({ folder }) => folder));
  const ownerOf = (folder: string): string =>
    nodeFolders.has(folder) || folder === '.' ? folder : ownerOf(folderOf(folder));
  const hasTop = found.some(({ folder }) => folder === '.');
  const isNeeded = ({ folder, manager }: (typeof found)[number]) =>
    folder === '.' ||
    (!hasTop && !folder.includes('/')) ||
    `${cwd}${path.sep}`.startsWith(path.join(root, folder, path.sep)) ||
    existsSync(path.join(project, folder, manager ? NODE_MODULES : '.venv'));
  const [manifests, settings] = [named(MANIFEST), files.filter((file) => SETTINGS.test(file))];
  const withFiles = (each: (typeof found)[number]): PackageRoot => ({
    ...each,
    members: manifests.filter((folder) => ownerOf(folder) === each.folder && !folder.split('/').includes(NODE_MODULES)),
    settings: settings.filter((file) => ownerOf(folderOf(file)) === each.folder),
  });
  const roots = found.filter(isNeeded).map(withFiles);
  for (const each of roots)
    if (each.manager === 'yarn' && (await readText(path.join(root, each.folder, each.name)))?.includes('\n__metadata:'))
      each.install = 'yarn install --immutable';
  if (found.some(({ folder, language }) => folder === '.' && language === 'node')) return roots;
  // Many libraries commit no lockfile of their own, though their examples may have one.
  if (nodeFolders.size && !existsSync(path.join(project, NODE_MODULES))) return roots;
  if (!directDependencies(await readJson(path.join(root, MANIFEST))).length) return roots;
  const install = `${(await managerIn(project)) ?? 'npm'} install`;
  return [...roots, withFiles({ name: MANIFEST, language: 'node', install, folder: '.' })];
}

/** Whether only its manifests say what it needs. */
export const isUnlocked = ({ name }: PackageRoot) => name === MANIFEST;

export interface Manifest {
  name?: string;
  version?: string;
  packageManager?: string;
  dependencies?: Record<string, string>;
  devDependencies?: Record<string, string>;
  optionalDependencies?: Record<string, string>;
  [field: string]: unknown;
}

export function directDependencies(manifest: Manifest = {}, withDev = true): string[] {
  const names = Object.keys({ ...manifest.dependencies, ...(withDev && manifest.devDependencies) });
  return names.filter((name) => !manifest.optionalDependencies?.[name]);
}

/** The manager that a folder names, or else the one that filled its `node_modules`. */
async function managerIn(folder: string): Promise<Manager | undefined> {
  const declared = (await readJson<Manifest>(path.join(folder, MANIFEST)))?.packageManager;
  const named = String(declared).match(/^(npm|pnpm|yarn|bun)@/)?.[1] as Manager | undefined;
  const marks = [
    ['.modules.yaml', 'pnpm'],
    ['.package-lock.json', 'npm'],
    ['.yarn-integrity', 'yarn'],
    ['.yarn-state.yml', 'yarn'],
  ] as const;
  return named ?? marks.find(([file]) => existsSync(path.join(folder, NODE_MODULES, file)))?.[1];
}

/** One command, to run at the top of the checkout. */
export function installCommand(roots: PackageRoot[]): string {
  return roots
    .map(({ folder, install }) => (folder === '.' ? install : `(cd ${quoted(`./${folder}`)} && ${install})`))
    .join(' && ');
}
