import { createHash, randomUUID } from 'node:crypto';
import { mkdirSync, renameSync, writeFileSync } from 'node:fs';
import path from 'node:path';

/**
 * Writes a file for an agent to load, and returns its path. The source is embedded in the runner's bundle,
 * so an upgrade can never pair it with the adapter of another version.
 */
export function installSource(folder: string, name: string, source: string, extension = 'ts'): string {
  const file = path.join(
    folder,
    `${name}-${createHash('sha256').update(source).digest('hex').slice(0, 12)}.${extension}`,
  );
  const draft = `${file}.${randomUUID()}`;
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(draft, source);
  renameSync(draft, file);
  return file;
}
