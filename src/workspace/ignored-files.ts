// Distinguishes ignored files that may be someone's work from those that a tool can generate again.
import { createHash } from 'node:crypto';
import { createReadStream, type Stats } from 'node:fs';
import fs from 'node:fs/promises';
import { onDisk, type RawPath } from './git.ts';
import { statsAt } from './shadow.ts';

/** Only tools write to folders of these names. */
const TOOL_FOLDER =
  /(^|\/)(node_modules|bower_components|__pycache__|[^/]+\.egg-info|\.(venv|tox|nox|eggs|gradle|next|nuxt|svelte-kit|astro|angular|vite|turbo|parcel-cache|pnpm-store|dart_tool|stack-work|zig-cache|nyc_output|hypothesis|cache|\w+_cache)|\.yarn\/(cache|unplugged)|\.husky\/_)(\/|$)/;
/** These names are also used for sources and data, so they count only for a folder that an ignore rule names. */
const OUTPUT_FOLDER =
  /(^|\/)(dist|build|_build|\.build|\.output|target|obj|vendor|deps|Pods|DerivedData|coverage|htmlcov|cache|zig-out|dist-newstyle|storybook-static|cmake-build-[^/]+)$/;
const OUTPUT_FILE = /(\.(pyc|pyo|o|class|tsbuildinfo)|(^|\/)(\.DS_Store|Thumbs\.db|\.eslintcache|\.coverage))$/;
/** A project that ignores its lockfile lets every install write its own. */
const LOCKFILE = /(^|\/)(package-lock\.json|yarn\.lock|pnpm-lock\.yaml|bun\.lockb?)$/;
/** These files mark their folder as a cache, a virtual environment or a build. */
const MARKERS = ['CACHEDIR.TAG', 'pyvenv.cfg', 'CMakeCache.txt'];
/** A larger file is not compared, so it counts as work unless it is a copy that was never modified. */
const MAX_COMPARED_BYTES = 256 * 1024 * 1024;

/** Returns a value that changes whenever the file is written. */
export const stampOf = (stats?: Stats) => (stats ? `${stats.size}:${stats.mtimeMs}:${stats.ino}` : '');

export const isOutputFolder = (folder: RawPath) => OUTPUT_FOLDER.test(folder);

export function canBeRegenerated(root: string, file: RawPath, stats: Stats): boolean {
  if (TOOL_FOLDER.test(file)) return true;
  if (!stats.isDirectory())
    return OUTPUT_FILE.test(file) || LOCKFILE.test(file) || !(stats.isFile() || stats.isSymbolicLink());
  return MARKERS.some((marker) => statsAt(root, `${file}/${marker}`));
}

export async function isSameIn(root: string, otherRoot: string, file: RawPath): Promise<boolean> {
  const [own, other] = [statsAt(root, file), statsAt(otherRoot, file)];
  if (!own || own.size !== other?.size || own.size > MAX_COMPARED_BYTES) return false;
  if (own.isSymbolicLink() ? !other.isSymbolicLink() : !other.isFile()) return false;
  const read = (folder: string) => (own.isFile() ? digestOf(onDisk(folder, file)) : fs.readlink(onDisk(folder, file)));
  return Promise.all([read(root), read(otherRoot)]).then(
    ([first, second]) => first === second,
    () => false,
  );
}

async function digestOf(file: Buffer): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk);
  return hash.digest('hex');
}
