// Tells whether the project's `node_modules` holds what an install in a worktree would put there.
import { existsSync } from 'node:fs';
import path from 'node:path';
import pLimit from 'p-limit';
import satisfies from 'semver/functions/satisfies.js';
import validRange from 'semver/ranges/valid.js';
import {
  directDependencies,
  isUnlocked,
  MANIFEST,
  type Manifest,
  NODE_MODULES,
  type PackageRoot,
  readJson,
  readText,
} from './packages.ts';
import type { Tree } from './tree.ts';

const INSTALL_FIELDS = [
  'dependencies',
  'devDependencies',
  'optionalDependencies',
  'peerDependencies',
  'overrides',
  'resolutions',
  'patchedDependencies',
  'pnpm',
  'workspaces',
];
const FILES_AT_ONCE = 16;

interface Locked {
  version?: string;
  integrity?: string;
  resolved?: string;
  link?: boolean;
  optional?: boolean;
  devOptional?: boolean;
  peer?: boolean;
  extraneous?: boolean;
  /** Only in version 1 of the lockfile are these entries of their own. */
  dependencies?: Record<string, Locked>;
}
type NpmLock = Pick<Locked, 'dependencies'> & { packages?: Record<string, Locked> };

/** `folder` is the full path of the package root in the project. */
type Installed = { project: string; folder: string; lock: string; members: string[]; tree: Tree };

const textIn = async (folder: string, file: string) =>
  (await readText(path.join(folder, file)))?.replaceAll('\r\n', '\n');

/** Returns a file that makes the two checkouts need different dependencies, if there is one. */
export async function differingFile(project: string, worktree: string, root: PackageRoot): Promise<string | undefined> {
  for (const file of isUnlocked(root) ? root.settings : [path.posix.join(root.folder, root.name), ...root.settings])
    if ((await textIn(project, file)) !== (await textIn(worktree, file))) return file;
  for (const file of root.members.map((member) => path.posix.join(member, MANIFEST))) {
    const both = await Promise.all([project, worktree].map((top) => readJson<Manifest>(path.join(top, file))));
    const [own, other] = both.map((manifest) => JSON.stringify(INSTALL_FIELDS.map((field) => manifest?.[field])));
    if (own !== other) return file;
  }
  return undefined;
}

/** Returns how the installed tree departs from the lockfile, as in "left-pad is missing". */
export async function departure(project: string, root: PackageRoot, tree: Tree) {
  const { manager } = root;
  if (!manager) return fromManifests(project, root.members);
  if (root.name === 'bun.lockb') return 'that format cannot be read';
  const folder = path.join(project, root.folder);
  const installed = { project, folder, lock: (await textIn(folder, root.name)) ?? '', members: root.members, tree };
  return { npm: fromNpmLock, pnpm: fromPnpmLock, yarn: fromLockedNames, bun: fromLockedNames }[manager](installed);
}

/** Without a lockfile, an install leaves alone any version that the manifest allows. */
async function fromManifests(project: string, members: string[]): Promise<string | undefined> {
  const top = await readJson<Manifest>(path.join(project, MANIFEST));
  const overridden = JSON.stringify([top?.overrides, top?.resolutions, top?.pnpm].filter(Boolean));
  for (const place of members) {
    if (place !== '.' && !existsSync(path.join(project, place, NODE_MODULES))) continue;
    const manifest = await readJson<Manifest>(path.join(project, place, MANIFEST));
    const ranges = { ...manifest?.dependencies, ...manifest?.devDependencies };
    for (const name of directDependencies(manifest)) {
      const folder = packageFolder(project, name, place);
      if (!folder) return `${name} is missing`;
      const range = validRange(ranges[name]);
      if (!range || overridden.includes(name)) continue;
      const version = (await readJson<Manifest>(path.join(folder, MANIFEST)))?.version ?? '';
      if (!satisfies(version, range, { includePrerelease: true })) return `another version of ${name} is installed`;
    }
  }
  return undefined;
}

/** The folder in which Node would find the package, if that is in the project. */
function packageFolder(project: string, name: string, from: string): string | undefined {
  const folder = path.join(project, from, NODE_MODULES, name);
  if (existsSync(folder)) return folder;
  return from === '.' ? undefined : packageFolder(project, name, path.dirname(from));
}

/** npm removes a leading `v` and the build suffix when it locks a version. */
const cleaned = (version = '') => String(version).replace(/^[v=]+|\+.*/g, '');

async function fromNpmLock({ folder, lock }: Installed): Promise<string | undefined> {
  const parsed: NpmLock = JSON.parse(lock.replace(/^\uFEFF/, ''));
  const locked = parsed.packages ?? Object.fromEntries(flattened(parsed.dependencies));
  const nameOf = (place: string) => place.replace(/.*node_modules\//, '');
  // npm records here what it last installed, which shows another commit of a git dependency and `--no-save` installs.
  const recorded = await readJson<NpmLock>(path.join(folder, NODE_MODULES, '.package-lock.json'));
  for (const [place, { integrity, resolved }] of Object.entries(recorded?.packages ?? {})) {
    const wanted = locked[place];
    if (!wanted && place.includes(`${NODE_MODULES}/`)) return `${nameOf(place)} is installed but not locked`;
    const isGit = resolved?.startsWith('git') && parsed.packages;
    const isOther = isGit ? resolved !== wanted?.resolved : isOtherDigest(integrity, wanted?.integrity);
    if (isOther) return `another version of ${nameOf(place)} is installed`;
  }
  const places = Object.entries(locked).filter(([place]) => place.includes(`${NODE_MODULES}/`));
  const problems = await pLimit(FILES_AT_ONCE).map(places, async ([place, entry]) => {
    if (entry.link || entry.extraneous || place.startsWith('..')) return undefined;
    const manifest = await readJson<Manifest>(path.join(folder, place, MANIFEST));
    if (!manifest) return entry.optional || entry.devOptional || entry.peer ? undefined : `${nameOf(place)} is missing`;
    const isOther = /^\d/.test(entry.version ?? '') && cleaned(manifest.version) !== cleaned(entry.version);
    return isOther ? `another version of ${nameOf(place)} is installed` : undefined;
  });
  const lostLink = places.find(([place, { link }]) => link && !existsSync(path.join(folder, place)));
  return problems.find(Boolean) ?? (lostLink && `${nameOf(lostLink[0])} is missing`);
}

/** Digests from different algorithms say nothing about each other. */
function isOtherDigest(one = '', other = ''): boolean {
  return (
    one !== '' && one.split('-')[0] === other.split('-')[0] && !one.split(' ').some((each) => other.includes(each))
  );
}

function flattened(dependencies: NpmLock['dependencies'] = {}, prefix = ''): [string, Locked][] {
  return Object.entries(dependencies).flatMap(([name, entry]) => {
    const place = `${prefix}${NODE_MODULES}/${name}`;
    return [[place, entry], ...flattened(entry.dependencies, `${place}/`)];
  });
}

/** pnpm keeps a copy of the lockfile that it installed. */
async function fromPnpmLock(installed: Installed): Promise<string | undefined> {
  const current = await textIn(installed.folder, `${NODE_MODULES}/.pnpm/lock.yaml`);
  if (current !== installed.lock) return 'pnpm last installed something else';
  return missingDependency(installed, new Map());
}

/**
 * The lockfiles of Yarn and Bun do not say where a package goes. So every installed package must be of a locked version,
 * and every package that one of them needs must be there.
 */
async function fromLockedNames(installed: Installed): Promise<string | undefined> {
  const { project, lock, tree } = installed;
  const locked = new Map<string, string[]>();
  const inYarn = /^"?(@?[^@\s"]+)@.*:\n {2}version:? "?([^"\n]+)/gm;
  const inBun = /^ +"[^"]+": \["(@?[^@"]+)@([^"]+)"/gm;
  for (const [, name = '', version] of [...lock.matchAll(inYarn), ...lock.matchAll(inBun)])
    locked.set(name, [...(locked.get(name) ?? []), cleaned(version)]);
  const manifests = new Map<string, Manifest>();
  await pLimit(FILES_AT_ONCE).map(tree.packages, async (folder) => {
    const manifest = await readJson<Manifest>(path.join(project, folder, MANIFEST));
    if (manifest) manifests.set(folder, manifest);
  });
  const bundling = [...manifests].filter(([, each]) => each.bundleDependencies ?? each.bundledDependencies);
  for (const [folder, { name = '', version }] of manifests) {
    // Packages can ship others, as bundled dependencies or as test fixtures, and those are not locked.
    const isFixture = /node_modules[\\/](@[^\\/]+[\\/])?[^.@\\/][^\\/]*[\\/](?!node_modules[\\/])/.test(folder);
    const isAlias = !folder.replaceAll(path.sep, '/').endsWith(`/${name}`);
    if (isFixture || isAlias || bundling.some(([outer]) => folder.startsWith(outer + path.sep)))
      manifests.delete(folder);
    // Bun locks a git or file dependency by its address.
    else if (locked.get(name)?.every((each) => /^\d/.test(each) && each !== cleaned(version)))
      return `another version of ${name} is installed`;
  }
  for (const [folder, { name = '' }] of manifests) if (!locked.has(name)) manifests.delete(folder);
  return missingDependency(installed, manifests);
}

async function missingDependency({ project, folder, lock, members }: Installed, packages: Map<string, Manifest>) {
  const needs = [...packages].map(([place, manifest]) => ({ place, names: directDependencies(manifest, false) }));
  for (const place of members) {
    const manifest = await readJson<Manifest>(path.join(project, place, MANIFEST));
    // A manifest below the top that has nothing installed is probably an example, and not a workspace.
    const isTop = path.join(project, place) === folder;
    if (isTop || existsSync(path.join(project, place, NODE_MODULES)) || lock.includes(`${path.basename(place)}"`))
      needs.push({ place, names: directDependencies(manifest) });
  }
  for (const { place, names } of needs) {
    const name = names.find((each) => lock.includes(each) && !packageFolder(project, each, place));
    if (name) return `${name} is missing`;
  }
  return undefined;
}
