import { expect } from 'vitest';
import { codexEnvironment } from '../support/codex.ts';
import type { Host } from '../support/host.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { piEnvironment } from '../support/pi.ts';

export const ENVIRONMENTS = { claude: () => ({}), codex: codexEnvironment, pi: piEnvironment };

export const eventually = <Value>(read: () => Value) => expect.poll(read, { timeout: PATIENCE_MS });

/** Kills the daemon and the runner, as a power cut would, and starts a new daemon. */
export async function killBoth(host: Host, meanwhile = () => {}): Promise<void> {
  const { runnerPid } = await host.client.call('status');
  await host.kill();
  if (runnerPid) process.kill(runnerPid, 'SIGKILL');
  meanwhile();
  await host.start();
}

export async function added(host: Host, threadId: string, ...args: string[]) {
  const { stdout, stderr } = await host.cli(['trigger', 'add', threadId, ...args, '--json']);
  if (!stdout) throw new Error(stderr);
  return JSON.parse(stdout);
}
