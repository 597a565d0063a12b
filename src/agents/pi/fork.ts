// Pi's --fork copies a whole session, so it is given a temporary copy of the file that ends at the checkpoint.
import { randomUUID } from 'node:crypto';
import { constants } from 'node:fs';
import { copyFile, mkdir, rm, truncate } from 'node:fs/promises';
import path from 'node:path';
import type { SessionSource } from '../../protocol/events.ts';
import { checkpointOf } from './frames.ts';
import { entriesIn } from './session-file.ts';

export async function withFileUpTo<Result>(
  { sessionId: file, at }: SessionSource,
  folder: string,
  use: (shortened: string) => Promise<Result>,
): Promise<Result> {
  if (!at) return use(file);
  let length = 0;
  for await (const { entry, end } of entriesIn(file))
    if (entry?.message && checkpointOf(entry.message) === at) length = end;
  if (!length) throw new Error(`${file} has no message ${at}.`);
  const shortened = path.join(folder, `fork-${randomUUID()}.jsonl`);
  try {
    await mkdir(folder, { recursive: true, mode: 0o700 });
    await copyFile(file, shortened, constants.COPYFILE_FICLONE);
    await truncate(shortened, length);
    return await use(shortened);
  } finally {
    await rm(shortened, { force: true });
  }
}
