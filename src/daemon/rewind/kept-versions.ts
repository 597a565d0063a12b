// Rewinds keep the file versions that they replace, and some may be a person's edits. Deleting the thread saves those as
// ordinary files, unless the user was shown exactly these versions and confirmed.
import { createHash } from 'node:crypto';
import fs from 'node:fs/promises';
import path from 'node:path';
import { shownPath } from '../../workspace/git.ts';
import { restore, type Version } from '../../workspace/restore.ts';
import { ABSENT, statsAt } from '../../workspace/shadow.ts';
import { Snapshots } from '../../workspace/snapshots.ts';
import type { Parts } from './parts.ts';
import { type Details, stepsOf } from './steps.ts';

const MAX_NAMED_VERSIONS = 100;
const SHA1_CHARS = 40;
const SAVE_TIMEOUT_MS = 10 * 60_000;

/**
 * One list for each rewind or undo that has any, newest first. Versions that seem to be the agent's are included, since
 * a file that a person saved while one of its tools ran looks just the same.
 */
function keptVersions(parts: Parts, threadId: string): Version[][] {
  const steps = stepsOf(parts);
  return steps
    .list(threadId)
    .map(({ id }) => replacedBy(steps.details(id)))
    .filter(({ length }) => length);
}

/** A staged version that a discard replaced can differ from the file's, and is then kept under a name of its own. */
function replacedBy({ changes, staged = [] }: Details): Version[] {
  const files = changes.map(({ before }) => before);
  const onlyStaged = staged
    .map(({ before }) => ({ ...before, path: `${before.path}.staged` }))
    .filter(({ id }) => !changes.some(({ before, after }) => before.id === id || after.id === id));
  return [...files, ...onlyStaged].filter(({ mode }) => mode !== ABSENT);
}

/** There is no `versionsId` if they are too many to name. */
export function describeVersions(parts: Parts, threadId: string): { names: string[]; versionsId?: string } {
  const versions = keptVersions(parts, threadId).flat();
  const names = [...new Set(versions.map((version) => shownPath(version.path)))];
  if (!names.length || names.length > MAX_NAMED_VERSIONS) return { names: names.slice(0, MAX_NAMED_VERSIONS) };
  return { names, versionsId: createHash('sha256').update(JSON.stringify(versions)).digest('hex').slice(0, 32) };
}

/** Each step's versions go in a numbered folder, oldest first, since several steps can keep the same file. */
export function versionsToSave(parts: Parts, threadId: string, shownId?: string): Version[] {
  if (shownId && shownId === describeVersions(parts, threadId).versionsId) return [];
  return keptVersions(parts, threadId)
    .reverse()
    .flatMap((versions, at) => versions.map((version) => ({ ...version, path: `${at + 1}/${version.path}` })));
}

/** Returns the folder. It uses only the snapshots, since the checkout may be gone, and skips files already saved. */
export async function saveVersions({ paths }: Parts, threadId: string, versions: Version[]): Promise<string> {
  const root = path.join(paths.savedVersions, threadId);
  await fs.mkdir(root, { recursive: true, mode: 0o700 });
  const objectFormat = versions[0]?.id.length === SHA1_CHARS ? 'sha1' : 'sha256';
  const place = { root, gitFolder: root, commonFolder: root, objectFormat, fileSettings: [] };
  const options = { dataFolder: paths.folder, timeoutMs: () => SAVE_TIMEOUT_MS };
  const { shadow } = new Snapshots(place, paths.snapshots, threadId, options);
  const changes = versions.map((after) => ({ before: { ...after, mode: ABSENT }, after }));
  const isDue = ({ after }: (typeof changes)[number]) => !statsAt(root, after.path);
  await restore(shadow, changes.filter(isDue), root);
  return root;
}
