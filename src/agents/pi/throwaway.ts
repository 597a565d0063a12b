// Pi refuses `--fork` together with `--no-session`, so a side question's copy goes in a folder that is deleted after it.
import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rm } from 'node:fs/promises';
import path from 'node:path';

export const NO_TOOLS = ['--no-tools', '--no-mcp'];

const remove = (folder: string) => rm(folder, { recursive: true, force: true, maxRetries: 3 });

/** Also deletes the folders that an earlier runner left when it was killed. */
export async function temporarySessionFolder(stateFolder: string) {
  const parent = path.join(stateFolder, 'throwaway');
  const prefix = `${process.pid}-`;
  const folder = path.join(parent, prefix + randomUUID());
  await mkdir(folder, { recursive: true, mode: 0o700 });
  for (const name of await readdir(parent)) if (!name.startsWith(prefix)) await remove(path.join(parent, name));
  return { folder, remove: () => remove(folder) };
}
