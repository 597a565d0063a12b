import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { exists } from './process-table.ts';

const TASKKILL_MS = 10_000;
/** Windows ends a process some time after it is told to. */
const EXIT_MS = 2000;
const POLL_MS = 25;

/** Ends a Windows process and its living descendants. Resolves with the pids that live on. */
export async function killOnWindows(pid: number): Promise<number[]> {
  const options = { windowsHide: true, timeout: TASKKILL_MS };
  const { stderr } = spawnSync('taskkill', ['/T', '/F', '/PID', String(pid)], options);
  // It also fails for a descendant that ended by itself, and its words are translated. So only the pids are read, each
  // the first number of its line, and the system is asked about them.
  const named = [...String(stderr ?? '').matchAll(/^[^\d\n]*(\d+)/gm)].map(([, number]) => Number(number));
  let alive = [...new Set([pid, ...named])].filter(exists);
  for (const deadline = Date.now() + EXIT_MS; alive.length && Date.now() < deadline; alive = alive.filter(exists))
    await sleep(POLL_MS);
  return alive;
}
