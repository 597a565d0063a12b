import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createSample, DEMO, FAULT, FIX } from '../../src/agents/demo/sample.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { askedIn, saidIn, waitingIn } from '../support/thread.ts';
import { itemsOf } from './rig.ts';

test.for([
  ['allow', FIX, 'all 9 tests pass'],
  ['deny', FAULT, 'as it is'],
])('the demo plays to its end with no account: %s', async ([decision, code, lastWords]) => {
  const host = await startHost({}, { setUp: () => ({ ANTHROPIC_API_KEY: undefined }) });
  const started = await host.client.call('startDemo');
  expect(waitingIn(started).at(-1)).toEqual([DEMO.messages[1], 'queued']);
  const thread = await host.follow(started.id);
  await thread.until(({ tasks }) => tasks[0]?.status === 'running' && tasks[0].output?.includes('✓'));
  const request = await thread.request();
  expect(request.diffs).toMatchObject([{ path: 'src/split.js', added: 3, removed: 1 }]);
  await thread.call('answerRequest', { requestId: request.id, decision });

  const { turns, tasks, costUsd } = await thread.idle();
  expect(turns.map(askedIn)).toEqual([...DEMO.messages, '']);
  expect([saidIn(turns[0]), saidIn(turns[2])]).toEqual([
    expect.stringContaining('scripted'),
    expect.stringContaining(lastWords),
  ]);
  expect(turns[2].cause.text).toBe('`node test/run.js` failed');
  expect(tasks).toMatchObject([
    { kind: 'shell', status: 'failed' },
    { kind: 'subagent', status: 'completed' },
  ]);
  const failed = turns.flatMap((turn) => itemsOf(turn, 'tool')).filter(({ status }) => status !== 'completed');
  expect(failed.map(({ name }) => name)).toEqual(decision === 'allow' ? [] : ['Edit']);
  expect(itemsOf(turns[2], 'plan')[0].entries.every(({ status }) => status === 'done')).toBe(decision === 'allow');
  expect(fs.readFileSync(path.join(started.cwd, 'src/split.js'), 'utf8')).toContain(code);

  await thread.send('Now write me a poem');
  expect(saidIn((await thread.ended(4)).turns[3])).toContain('scripted demo');
  // Neither the user's endpoint nor the user's own Claude folder was touched.
  expect([host.model.requests, fs.existsSync(path.join(host.home, '.claude')), costUsd]).toEqual([
    [],
    false,
    undefined,
  ]);
});

test('the sample is made without git too', async () => {
  const folder = scratchFolder();
  vi.stubEnv('PATH', folder);
  await createSample(folder).finally(vi.unstubAllEnvs);
  expect(fs.readdirSync(folder).toSorted()).toEqual(['README.md', 'package.json', 'src', 'test']);
});
