// Turns that real agents start by themselves, above all under protocol 1, which does not mark them.
import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { after, gate, say, tool, use } from '../../src/scripted/steps.ts';
import { outline, waitingIn } from '../support/thread.ts';
import { begin, claudeAcp, opencodeAcp } from './rigs.ts';

async function withCommand(protocol: 1 | 2, wake) {
  const rig = claudeAcp(protocol);
  const { host, thread } = await begin(rig, rig.continuation('proceed', wake));
  await thread.send('##go');
  await thread.ended(1);
  fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
  return { host, thread };
}

async function withSubagent(wake) {
  const held = gate();
  const job = { description: 'Job', prompt: '##child', subagent_type: 'general', background: true };
  const plays = { go: [use(tool('task', job)), say('started')], child: [after(held, say('##wake'))], wake: [wake] };
  const { host, thread } = await begin(opencodeAcp(), plays);
  await thread.send('##go');
  await thread.ended(1);
  held.open();
  return { host, thread };
}

const IN_ORDER = [
  ['user', 'completed', '##go', 'started'],
  ['agent', 'completed', '', 'woke up'],
  ['user', 'completed', '##next', 'next-0'],
];

describe.for([
  ['claude-agent-acp under protocol 2', (wake) => withCommand(2, wake)],
  ['claude-agent-acp under protocol 1', (wake) => withCommand(1, wake)],
  ['opencode acp', withSubagent],
])('%s', ([, waking]) => {
  test('a continuation shows live, ends, and lets a waiting message run', async () => {
    const held = gate();
    const { thread } = await waking(say('woke ', held, 'up'));
    await thread.saying('woke');
    expect(await thread.send('##next')).toMatchObject({ state: 'queued' });
    held.open();
    expect(outline(await thread.ended(3))).toEqual(IN_ORDER);
  });

  test('a message sent just before its first token is not given its text', async () => {
    const held = gate();
    const { host, thread } = await waking(after(held, say('woke ', 'up')));
    await held.reached;
    const sent = host.cli(['send', thread.id, '##next', '--follow', '--until', 'turn']);
    await thread.until(({ queue, turns }) => queue[0]?.state === 'sent' || turns.length > 1);
    held.open();
    expect(outline(await thread.ended(3))).toEqual(IN_ORDER);
    expect([outline(await thread.load()), host.model.count('next')]).toEqual([IN_ORDER, 1]);
    expect(await sent).toMatchObject({ code: 0, stdout: expect.stringContaining('next-0') });
  });

  test('Stop ends a continuation and keeps its text', async () => {
    const { thread } = await waking(say('woke ', gate()));
    await thread.saying('woke');
    await thread.send('##next');
    await thread.call('stop');
    const view = await thread.idle();
    expect([outline(view)[1], waitingIn(view)]).toEqual([['agent', 'cancelled', '', 'woke'], [['##next', 'held']]]);
    await thread.call('resumeQueue');
    expect(outline(await thread.ended(3))[2]).toEqual(IN_ORDER[2]);
  });
});
