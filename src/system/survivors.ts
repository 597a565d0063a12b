// Survivors are processes that could not be ended. Their pids go into a file, because `afterturn daemon stop` reports
// them after the daemon and the runner have exited.
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import type { Log } from './log.ts';
import type { DataPaths } from './paths.ts';
import { exists } from './process-table.ts';

export function describeSurvivors(pids: number[]): string {
  const how = process.platform === 'win32' ? 'in Task Manager, run as administrator' : 'with `sudo kill -9`';
  return `Some processes could not be ended and still run: pid ${pids.join(', ')}. End them ${how}.`;
}

export function noteSurvivors(pids: number[], { paths, log }: { paths: DataPaths; log: Log }): void {
  if (!pids.length) return;
  log('processes could not be ended', pids);
  try {
    appendFileSync(paths.survivors, `${pids.join('\n')}\n`, { mode: 0o600 });
  } catch (error) {
    log('could not record the surviving processes', error);
  }
}

/** Returns the survivors that were recorded since the last call and are still running. */
export function takeSurvivors({ survivors }: DataPaths): number[] {
  if (!existsSync(survivors)) return [];
  const pids = readFileSync(survivors, 'utf8').split('\n').map(Number);
  rmSync(survivors, { force: true });
  return [...new Set(pids)].filter(exists);
}
