import { spawnSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { exists } from './process-table.ts';

const TASKKILL_TIMEOUT_MS = 10_000;
/** A Windows process can take some time to exit after it is killed. */
const EXIT_TIMEOUT_MS = 2000;
const POLL_MS = 25;

/** Ends a Windows process and its running descendants. Resolves with the pids that survived. */
export async function killOnWindows(pid: number): Promise<number[]> {
  const options = { windowsHide: true, timeout: TASKKILL_TIMEOUT_MS };
  const { stderr } = spawnSync('taskkill', ['/T', '/F', '/PID', String(pid)], options);
  // taskkill also fails for a descendant that has already exited, and its messages are localized. So only the pids are
  // read from its output (the first number of each line), and each is checked to see whether it still runs.
  const named = [...String(stderr ?? '').matchAll(/^[^\d\n]*(\d+)/gm)].map(([, number]) => Number(number));
  let alive = [...new Set([pid, ...named])].filter(exists);
  for (
    const deadline = Date.now() + EXIT_TIMEOUT_MS;
    alive.length && Date.now() < deadline;
    alive = alive.filter(exists)
  )
    await sleep(POLL_MS);
  return alive;
}
