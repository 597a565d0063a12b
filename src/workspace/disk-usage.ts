import fs from 'node:fs/promises';
import path from 'node:path';
import { textOf } from './git.ts';
import { runProgram } from './program.ts';

/** The bytes that a folder takes, without following links. Returns nothing if `signal` stops the count. */
export async function diskUsage(folder: string, signal: AbortSignal): Promise<number | undefined> {
  try {
    if (process.platform === 'win32') return await sizeOf(folder, signal);
    // `du` exits with 1 if a file goes away meanwhile, and still prints the total.
    const printed = await textOf(runProgram('du', ['-sk', '.'], { cwd: folder, signal, allow: [1] }));
    return Number.parseInt(printed, 10) * 1024 || undefined;
  } catch {
    return undefined;
  }
}

async function sizeOf(file: string, signal: AbortSignal): Promise<number> {
  signal.throwIfAborted();
  const stats = await fs.lstat(file);
  let total = stats.size;
  for (const name of stats.isDirectory() ? await fs.readdir(file) : [])
    total += await sizeOf(path.join(file, name), signal);
  return total;
}
