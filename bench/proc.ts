// What processes have used, from proc(5). Each figure is a sum over the given processes, without their living children.
import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { tryOr } from '../src/system/try-or.ts';
import type { Host } from '../test/support/host.ts';

/** USER_HZ, which is 100 on every architecture that Node runs on. */
const MS_PER_TICK = 10;
const QUIET_MS = 300;
const MAX_LOOKS = 10;

const sum = (pids: number[], file: string, read: (text: string) => number) =>
  pids.reduce((total, pid) => total + read(readFileSync(`/proc/${pid}/${file}`, 'latin1')), 0);

const field = (name: string) => (text: string) => Number(text.match(new RegExp(`^${name}:\\s+(\\d+)`, 'm'))?.[1]);

export const rssBytes = (pids: number[]) => 1024 * sum(pids, 'status', field('VmRSS'));
export const peakRssBytes = (pids: number[]) => 1024 * sum(pids, 'status', field('VmHWM'));

/** Each shared page is divided among the processes that map it, so the sum over a tree counts it once. */
export const pssBytes = (pids: number[]) =>
  // A short-lived process, such as git, can end between the listing and the reading.
  1024 * pids.reduce((total, pid) => total + (tryOr(() => sum([pid], 'smaps_rollup', field('Pss')), 0) || 0), 0);

/** Every process that a contestant has started, agents included. */
export const treeOf = (host: Host) => host.processes().map(({ pid }) => pid);

const writtenBytes = (pids: number[]) => sum(pids, 'io', field('write_bytes'));

const timesMs = (firstField: number) => (pids: number[]) =>
  sum(pids, 'stat', (text) => {
    const [user, system] = text
      .slice(text.lastIndexOf(')') + 2)
      .split(' ')
      .slice(firstField, firstField + 2);
    return (Number(user) + Number(system)) * MS_PER_TICK;
  });

export const cpuMs = timesMs(11);
/** Of their children that have ended. */
export const childrenCpuMs = timesMs(13);

/** The function that it returns tells what the processes have used since this call. */
export function meter(pids: number[]) {
  const start = { cpuMs: cpuMs(pids), writtenBytes: writtenBytes(pids) };
  return () => ({
    cpuMs: cpuMs(pids) - start.cpuMs,
    writtenBytes: writtenBytes(pids) - start.writtenBytes,
  });
}

/** Like `meter`, for CPU alone and for processes that may end meanwhile, such as an idle agent. Those count for nothing. */
export function cpuMeter(pids: number[]) {
  const read = (pid: number) => tryOr(() => cpuMs([pid]), Number.NaN);
  const starts = pids.map((pid) => ({ pid, start: read(pid) }));
  return () => ({ cpuMs: starts.reduce((total, { pid, start }) => total + (read(pid) - start || 0), 0) });
}

/** Waits for work that outlasts an answer, such as indexing or compiling, so that it counts where it was caused. */
export async function settled(pids: number[]): Promise<void> {
  for (let looks = 0; looks < MAX_LOOKS; looks++) {
    const used = cpuMeter(pids);
    await sleep(QUIET_MS);
    if (used().cpuMs <= MS_PER_TICK) return;
  }
}
