import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { expect, onTestFinished, test, vi } from 'vitest';
import { restoreMarks } from '../../src/system/child-marks.ts';
import { OWNER_VARIABLE } from '../../src/system/owner.ts';
import { markChild, ProcessTree } from '../../src/system/process-tree.ts';
import { processesOfHome } from '../support/processes.ts';
import { scratchFolder } from '../support/scratch.ts';

function world() {
  const home = scratchFolder();
  const sleeping = () =>
    processesOfHome(home)
      .flatMap(({ command }) => command.match(/^sleep (\d+)/)?.[1] ?? [])
      .sort();
  onTestFinished(() => {
    for (const { pid } of processesOfHome(home)) process.kill(pid, 'SIGKILL');
  });
  const start = (owner: string, script: string) =>
    spawn('sh', ['-c', script], {
      detached: true,
      stdio: 'ignore',
      env: { PATH: '/usr/bin:/bin', HOME: home, [OWNER_VARIABLE]: owner },
    });
  return { start, sleeping, owner: randomUUID() };
}

test.runIf(process.platform === 'linux')(
  'a tree ends whole, however its members hid, and its neighbours live',
  async () => {
    const { start, sleeping, owner } = world();
    const unmarked = `env -u ${OWNER_VARIABLE}`;
    const hiders = [
      'sleep 901',
      '(setsid sleep 902 &)',
      `${unmarked} setsid sleep 903`,
      `(${unmarked} sleep 904 &)`,
      "(trap '' TERM; exec sleep 905)",
    ];
    start(`${owner}/1`, `${hiders.join(' & ')} & wait`);
    start(`${owner}/12`, 'exec sleep 906');
    start('another', 'exec sleep 907');
    await vi.waitUntil(() => sleeping().length === 7);
    expect(await new ProcessTree(`${owner}/1`).end(100)).toEqual([]);
    expect(sleeping()).toEqual(['906', '907']);
    await new ProcessTree(owner).end();
    expect(sleeping()).toEqual(['907']);
  },
);

test.runIf(process.platform === 'linux')(
  'a child with no mark that was seen once is still ended after its parent has gone',
  async () => {
    const { start, sleeping, owner } = world();
    const parent = start(owner, `env -u ${OWNER_VARIABLE} setsid sleep 901 & wait`);
    await vi.waitUntil(() => sleeping().length);
    const tree = new ProcessTree(owner);
    await tree.look();
    parent.kill('SIGKILL');
    await once(parent, 'exit');
    await tree.end();
    expect(sleeping()).toEqual([]);
  },
);

// A process with no mark stands in for one whose environment `ps -E` hides on macOS.
test('a child whose mark is hidden ends with its group, also once it has gone itself', async () => {
  const { start, sleeping, owner } = world();
  const hidden = (script: string) => start('', `exec env -u ${OWNER_VARIABLE} sh -c '${script}'`);
  markChild(hidden('(sleep 901 &); exec sleep 902'), `${owner}/1`);
  const leaver = hidden('sleep 903 & wait');
  markChild(leaver, `${owner}/2`);
  hidden('exec sleep 904');
  await vi.waitUntil(() => sleeping().length === 4);
  leaver.kill('SIGKILL');
  await once(leaver, 'exit');
  expect(await new ProcessTree(`${owner}/1`).end()).toEqual([]);
  expect(sleeping()).toEqual(['903', '904']);
  await new ProcessTree(owner).end();
  expect(sleeping()).toEqual(['904']);
});

test("a group id that a stranger gets after the child's group has emptied is not taken for the child's", async () => {
  const { start, owner } = world();
  const child = start(owner, 'sleep 901 & exit');
  markChild(child, owner);
  await once(child, 'exit');
  await new ProcessTree(owner).end();
  const stranger = { pid: child.pid, parent: 1, group: child.pid, startTime: 'later' };
  expect(restoreMarks([{ ...stranger }])).toEqual([stranger]);
});

test("a recorded pid that is now someone else's is not signalled", async () => {
  const { start, sleeping, owner } = world();
  const { pid } = start('another', 'exec sleep 901');
  await vi.waitUntil(() => sleeping().length);
  await new ProcessTree(owner).endOne(pid, 0);
  expect(sleeping()).toEqual(['901']);
});

test.runIf(process.platform === 'linux')('trees that look at the same moment share one listing', async () => {
  const { start, sleeping, owner } = world();
  start(owner, 'exec sleep 901');
  await vi.waitUntil(() => sleeping().length);
  const [[first], [second]] = await Promise.all([new ProcessTree(owner).look(), new ProcessTree(owner).look()]);
  expect(first.owner).toBe(owner);
  expect(second).toBe(first);
});
