// Work in the agent's terminal while the thread's own agent is live, which the thread's next turn gets ahead of.
import { expect, test } from 'vitest';
import { backgroundShell, gate, say, tool, use } from '../../src/scripted/steps.ts';
import { withBashAllowed } from '../cli/support.ts';
import { startPi, WAKER } from '../pi/host.ts';
import { writeFiles } from '../support/agent-checks.ts';
import { savedByClaude } from '../support/claude-sessions.ts';
import { startHost } from '../support/host.ts';
import { askedIn, outline } from '../support/thread.ts';
import { importAll, RIGS, runOwn } from './rigs.ts';

const asks = ({ turns }) => turns.map(askedIn);
const notices = ({ turns }) =>
  turns.flatMap(({ items }) => items.flatMap(({ kind, text }) => (kind === 'notice' ? text : [])));

async function threadsBeside(host, thread) {
  const { threads } = await host.client.call('listThreads', {});
  const others = threads.filter(({ id }) => id !== thread.id);
  return Promise.all(others.map(({ id }) => host.client.call('getThread', { threadId: id })));
}

/** Each begins a thread whose agent wakes by itself at `wake`. */
const WAKERS = {
  async claude() {
    const host = await startHost(
      {
        go: [use(backgroundShell('until [ -e wake ]; do sleep 0.1; done')), say('pelican')],
      },
      withBashAllowed,
    );
    const saved = () => savedByClaude(host, 'pelican');
    return { host, thread: await host.thread(), saved, wake: () => writeFiles(host.cwd, { wake: '' }) };
  },
  async opencode() {
    const report = gate();
    const task = tool('task', { description: 'Watch', prompt: '##child', subagent_type: 'general', background: true });
    const host = await startHost(
      { go: [use(task), say('pelican')], child: [say('Report: ', report, '##wake')] },
      RIGS.opencode,
    );
    return { host, thread: await host.thread({ agent: 'opencode' }), wake: report.open };
  },
  async pi() {
    const { host, thread } = await startPi({}, { extension: WAKER });
    return { host, thread, wake: () => writeFiles(host.cwd, { wake: '' }) };
  },
};

test.for(Object.keys(WAKERS))(
  '%s: work that a continuation got ahead of becomes a thread that can go on',
  async (agent) => {
    const { host, thread, saved, wake } = await WAKERS[agent]();
    await thread.send('##go');
    await thread.ended(1);
    await saved?.();
    await runOwn(host, agent, 'badger ##there', true);
    wake();
    await thread.ended(2);
    await thread.idle();

    await thread.send('##next');
    const view = await thread.ended(3);
    const [aside, ...more] = await threadsBeside(host, thread);
    expect([outline(aside), more]).toEqual([[['user', 'completed', expect.stringContaining('badger'), 'there-0']], []]);
    expect(aside).toMatchObject({ forkOf: thread.id, unread: true });
    expect(notices(view)).toEqual([expect.stringContaining(aside.title)]);

    const followed = await host.follow(aside.id);
    await followed.send('##aside');
    await followed.ended(2);
    expect(JSON.stringify((await host.model.requested('aside')).body)).toContain('badger');

    await followed.call('deleteThread');
    expect(await thread.call('catchUp')).toEqual({ turns: 0 });
    expect(await threadsBeside(host, thread)).toEqual([]);
  },
);

test('work beside a running task is set aside by an import and ahead of a message, and the task runs on', async () => {
  const host = await startHost({ go: [use(backgroundShell('sleep 600')), say('pelican')] });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.ended(1);
  await savedByClaude(host, 'pelican');
  await thread.call('catchUp');
  expect(await threadsBeside(host, thread)).toEqual([]);

  await runOwn(host, 'claude', '##there', true);
  const [{ outcome, turns, threadId }] = await importAll(host, 'claude');
  expect([outcome, turns]).toEqual(['imported', 1]);
  await runOwn(host, 'claude', '##more', true);
  await thread.send('##next');
  const view = await thread.ended(2);
  expect([asks(view), notices(view).length, view.tasks[0].status]).toEqual([['##go', '##next'], 1, 'running']);
  await savedByClaude(host, 'next-0');
  await thread.call('catchUp');
  const others = await threadsBeside(host, thread);
  expect(others.map((other) => [other.id, asks(other)])).toEqual([[threadId, ['##there', '##more']]]);
});
