import { expect, test } from 'vitest';
import { exitOf, readJsonLines } from '../../src/agents/common/process.ts';
import { agentProcess } from '../../src/runner/agent-process.ts';
import { Outbox } from '../../src/runner/outbox.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { scratchFolder } from '../support/scratch.ts';

test('an agent that ends while the outbox is full is heard to its last word first', async () => {
  const cwd = scratchFolder();
  const log = () => {};
  const place = { instance: 'test', paths: dataPaths(cwd), outbox: new Outbox(0), log };
  const context = agentProcess({ key: 'key', cwd, launch: { adapter: '', args: [], env: {} } }, place).context(
    () => {},
  );
  const child = context.spawn('/bin/sh', ['-c', 'echo 1; echo 2']);
  const frames = [];
  readJsonLines(child.stdout, log, (frame) => frames.push(frame));
  await exitOf(child, 'It');
  expect(frames).toEqual([1, 2]);
});
