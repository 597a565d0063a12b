// A live diff stores every version that it lists, such as each state of a growing log, so the total is limited.
import fs from 'node:fs/promises';
import path from 'node:path';
import type { Shadow } from './shadow.ts';

const MAX_VERSIONS_BYTES = 256 * 1024 * 1024;
const PRUNE_EVERY_MS = 60_000;
/** Some file systems round timestamps to steps of this size. */
const TIME_STEP_MS = 2000;
const prunedAt = new WeakMap<Shadow, number>();

/**
 * Removes old file versions after a listing that began at `listedAt`. Git updates the timestamp of each object that the
 * listing needs, so those are kept.
 */
export async function limitStoredVersions(review: Shadow, listedAt: number): Promise<void> {
  if (!prunedAt.has(review)) prunedAt.set(review, listedAt);
  if (listedAt - (prunedAt.get(review) ?? 0) < PRUNE_EVERY_MS) return;
  prunedAt.set(review, listedAt);
  await pruneVersions(review.folder, listedAt - TIME_STEP_MS, MAX_VERSIONS_BYTES);
}

/** Removes objects older than `keepFrom`, the oldest first, until the remaining ones fit in `maxBytes`. */
export async function pruneVersions(folder: string, keepFrom: number, maxBytes: number): Promise<void> {
  const objects = path.join(folder, 'objects');
  const old: { file: string; size: number; mtimeMs: number }[] = [];
  for (const name of await fs.readdir(objects, { recursive: true })) {
    const file = path.join(objects, name);
    const stats = await fs.stat(file).catch(() => undefined);
    if (stats?.isFile() && stats.mtimeMs < keepFrom) old.push({ file, size: stats.size, mtimeMs: stats.mtimeMs });
  }
  let bytes = 0;
  for (const { file, size } of old.sort((a, b) => b.mtimeMs - a.mtimeMs)) {
    bytes += size;
    if (bytes > maxBytes) await fs.rm(file, { force: true });
  }
}
