// What a release must not lose. A waiting trigger has an agent released after 5 s, which keeps these tests short.
import { expect, test } from 'vitest';
import { say, use } from '../../src/scripted/steps.ts';
import { type Host, startHost } from '../support/host.ts';
import type { Rig } from './contract.ts';

/** Resolves when a thread that came to rest after these has been released, and so they would have been too. */
export async function outwait(host: Host, threads, last): Promise<void> {
  const live = async () => (await host.client.call('status')).liveAgents;
  for (const thread of [...threads, last]) await thread.call('createTrigger', { url: true, text: 'Go on' });
  await expect.poll(live).toBeLessThanOrEqual(threads.length);
}

/** Sends a message, and answers every request of its turn. Returns the requests. */
export async function take(thread, text: string, decision = 'allow') {
  const count = thread.view.turns.length + 1;
  const isOver = ({ turns }) => turns.length === count && turns.at(-1).status !== 'running';
  const asked = [];
  await thread.send(text);
  for (;;) {
    const view = await thread.until((view) => isOver(view) || view.requests.some(({ id }) => !asked.includes(id)));
    const [request] = view.requests;
    if (!request) return asked;
    asked.push(request.id);
    await thread.call('answerRequest', { requestId: request.id, decision: request.always ? decision : 'allow' });
  }
}

export function testRelease({ agent, command, ...options }: Rig): void {
  test('a release loses no unreported command, and no "Always allow"', async () => {
    const touch = [use(command('touch made.txt')), say('done')];
    const plays = {
      leave: [use(command('nohup setsid sleep 985 >/dev/null 2>&1 & sleep 0.2')), say('done')],
      plain: [use(command('touch other.txt')), say('done')],
      touch,
      again: touch,
    };
    const host = await startHost(plays, options);
    const isAcp = !['claude', 'codex', 'opencode', 'pi'].includes(agent);
    const [left, granted, last] = [
      await host.thread({ agent }),
      await host.thread({ agent }),
      await host.thread({ agent }),
    ];
    const sleepers = () => host.processes().filter((process) => process.command === 'sleep 985');
    await take(left, '##leave');
    await take(granted, '##touch', 'allow_always');
    const askedWhileLive = await take(granted, '##again');
    // Over ACP, an agent's shell counts as state, so only an agent that has run no command is released early.
    await take(last, isAcp ? '##hello' : '##plain');
    expect(sleepers()).toHaveLength(1);
    await outwait(host, [left, granted], last);
    expect(await take(granted, '##again')).toHaveLength(askedWhileLive.length);
    expect(sleepers()).toHaveLength(1);
  });
}
