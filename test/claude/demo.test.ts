import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { createSample, DEMO, FAULT, FIX, TRUE_RECEIPT } from '../../src/agents/demo/sample.ts';
import { startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { askedIn, saidIn, waitingIn } from '../support/thread.ts';
import { git } from '../workspace/repos.ts';
import { itemsOf } from './rig.ts';

test.for([
  ['allow', FIX, 'its tests pass'],
  ['deny', FAULT, 'as it is'],
])('the demo plays to its end with no account: %s', async ([decision, code, lastWords]) => {
  const host = await startHost({}, { setUp: () => ({ ANTHROPIC_API_KEY: undefined }) });
  const started = await host.client.call('startDemo');
  expect(waitingIn(started).at(-1)).toEqual([DEMO.messages[1], 'queued']);
  const thread = await host.follow(started.id);
  await thread.until(({ tasks }) => tasks.some(({ status, output }) => status === 'running' && output?.includes('✓')));
  const request = await thread.request();
  expect(request.diffs).toMatchObject([{ path: 'src/split.js', added: 3, removed: 1 }]);
  await thread.call('answerRequest', { requestId: request.id, decision });

  const { turns, tasks, costUsd, check } = await thread.idle();
  expect(turns.map(askedIn)).toEqual([...DEMO.messages, '', '']);
  expect([saidIn(turns[0]), saidIn(turns[2])]).toEqual([
    expect.stringContaining('scripted'),
    expect.stringContaining(lastWords),
  ]);
  expect(turns[2].cause.text).toBe('`node test/run.js` failed');
  expect(check).toMatchObject({ round: 2, state: decision === 'allow' ? 'passed' : 'gave_up' });
  expect(tasks).toMatchObject([
    { kind: 'shell', status: 'failed' },
    { kind: 'subagent', status: 'completed' },
    { kind: 'trigger', status: decision === 'allow' ? 'completed' : 'failed' },
  ]);
  const failed = turns.flatMap((turn) => itemsOf(turn, 'tool')).filter(({ status }) => status !== 'completed');
  expect(failed.map(({ name }) => name)).toEqual(decision === 'allow' ? [] : ['Edit']);
  expect(itemsOf(turns[2], 'plan')[0].entries.every(({ status }) => status === 'done')).toBe(decision === 'allow');
  expect(fs.readFileSync(path.join(started.cwd, 'src/split.js'), 'utf8')).toContain(code);

  if (decision === 'allow') {
    const { stdout: address } = await host.cli(['preview', started.id]);
    expect(await (await fetch(address.trim())).text()).toMatch(/\$33\.34.*\$33\.33[\s\S]*Collected.*\$100\.00/);
    expect((await host.cli(['merge', started.id])).code).toBe(0);
    expect(git(started.cwd, 'show', 'main:src/receipt.js')).toContain(TRUE_RECEIPT);
  }

  await thread.send('Now write me a poem');
  expect(saidIn((await thread.ended(5)).turns[4])).toContain('scripted demo');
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
  expect(await createSample(folder).finally(vi.unstubAllEnvs)).toBe(false);
  expect(fs.readFileSync(path.join(folder, 'src/split.js'), 'utf8')).toContain(FAULT);
});
