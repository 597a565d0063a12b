import { onTestFinished } from 'vitest';
import { ListFollower } from '../../src/client/list-follower.ts';
import type { Plays } from '../../src/scripted/model.ts';
import { BIN, type Host, startHost } from '../support/host.ts';
import { openSshd } from './sshd.ts';

/** Two hosts and an sshd between them. Only `near` is started. */
export async function twoMachines(farPlays: Plays = {}) {
  const far = await startHost(farPlays, { start: false, config: { port: 0 } });
  const near = await startHost({}, { start: false });
  const sshd = await openSshd(near, far);
  onTestFinished(sshd.close);
  await near.start();
  return { near, far, sshd };
}

/** Reaches a host with no ssh, as `kubectl exec` would. Start that host first: it then ends last, and no link starts it again. */
export const commandTo = ({ env }: Host) => ({
  command: ['env', '-i', ...Object.entries(env).map(([key, value]) => `${key}=${value}`), process.execPath],
  program: BIN,
});

export function listOf(host: Host) {
  const list = new ListFollower(host.client);
  onTestFinished(() => list.close());
  return Object.assign(list, {
    machine: (name: string, state: string) =>
      list.until(({ machines }) => machines?.some((machine) => machine.name === name && machine.state === state)),
    thread: async (id: string, test = (_) => true) =>
      (await list.until(({ threads }) => threads?.some((each) => each.id === id && test(each)))).threads.find(
        (each) => each.id === id,
      ),
  });
}
