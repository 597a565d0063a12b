import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { gate, say, tool, use } from '../../src/scripted/steps.ts';
import { begin } from '../acp/rigs.ts';
import { describeContract, untilExists } from '../contract/contract.ts';
import { outline } from '../support/thread.ts';
import { qwen } from './rigs.ts';

describeContract(qwen);

test('a continuation runs before its reply comes, and a message during it waits', async () => {
  const held = gate();
  const background = tool('run_shell_command', { command: untilExists('proceed'), is_background: true });
  const plays = { go: [use(background), say('started')], wake: [say('woke ', held, 'up')] };
  const { host, thread } = await begin(qwen, plays, { mode: 'yolo' });
  await thread.send('##go');
  await thread.ended(1);
  fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
  await thread.until(({ turns }) => turns[1]?.status === 'running');
  expect(await thread.send('##next')).toMatchObject({ state: 'queued' });
  held.open();
  expect(outline(await thread.ended(3))).toEqual([
    ['user', 'completed', '##go', 'started'],
    ['agent', 'completed', '', 'woke up'],
    ['user', 'completed', '##next', 'next-0'],
  ]);
});
