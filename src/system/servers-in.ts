// Finds the servers that work in a folder, whoever started them.
import { readlink } from 'node:fs/promises';
import { heldBy, listListeners } from './listeners.ts';
import { isInside } from './paths.ts';
import { commandOf, listProcesses } from './process-table.ts';
import { lsof } from './socket-owner.ts';

/** Returns the command and port of each process that listens and has its working folder inside `folder`. */
export async function serversIn(folder: string): Promise<{ command: string; port: number }[]> {
  const listeners = await listListeners();
  if (!listeners.length) return [];
  const pids =
    process.platform === 'linux'
      ? (await listProcesses()).map(({ pid }) => pid)
      : listeners.flatMap(({ pid }) => pid ?? []);
  const found = await Promise.all(
    [...new Set(pids)].map(async (pid) => {
      const cwd = await cwdOf(pid);
      const [held] = cwd && isInside(folder, cwd) ? await heldBy(pid, listeners) : [];
      return held ? { command: await commandOf(pid), port: held.port } : [];
    }),
  );
  return found.flat();
}

async function cwdOf(pid: number): Promise<string | undefined> {
  if (process.platform === 'linux') return readlink(`/proc/${pid}/cwd`).catch(() => undefined);
  return (await lsof(['-a', '-Fn', '-dcwd', `-p${pid}`])).match(/^n(.+)/m)?.[1];
}
