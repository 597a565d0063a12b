// Finds conflicts: files that git has as unmerged, and changes that add conflict markers.
import { LIMITS } from '../protocol/limits.ts';
import { parseChanges } from './diff.ts';
import { git, type RawPath, splitNul } from './git.ts';
import type { Repository } from './repository.ts';
import { ABSENT, type Entry } from './shadow.ts';

type RunGit = (args: string[]) => Promise<Buffer>;

/** A line of equals signs is not looked for, since Markdown underlines headings with one. */
const MARKER = '^(<{7,}|>{7,})( |\r?$)';
const MARKERS = /^(<{7,}|>{7,})( |$)/gm;
/** Past this many files, a change that touches a marker is taken to add one, without reading the file. */
const MAX_READ_FILES = 50;

export async function unmergedIn({ root }: Repository): Promise<RawPath[]> {
  const stages = splitNul(await git(['ls-files', '-z', '--unmerged'], { cwd: root }));
  return [...new Set(stages.map((line) => line.slice(line.indexOf('\t') + 1)))];
}

/** Returns the files that have more markers after the change than before. `diff` is a git command with raw output. */
export async function withNewMarkers(run: RunGit, [command = '', ...diff]: string[]): Promise<RawPath[]> {
  const bounded = ['-c', `core.bigFileThreshold=${LIMITS.snapshotFileBytes}`];
  const touched = parseChanges(await run([...bounded, command, '-M', '--no-textconv', `-G${MARKER}`, ...diff]));
  const count = async ({ mode, id }: Entry) =>
    mode === ABSENT ? 0 : ((await run(['cat-file', 'blob', id])).toString('latin1').match(MARKERS)?.length ?? 0);
  const files: RawPath[] = [];
  for (const [at, { before, after }] of touched.filter(({ after }) => after.mode !== ABSENT).entries())
    if (at >= MAX_READ_FILES || (await count(after)) > (await count(before))) files.push(after.path);
  return files;
}
