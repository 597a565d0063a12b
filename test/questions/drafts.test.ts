import { expect, test } from 'vitest';
import { parseDraft } from '../../src/daemon/questions/draft-text.ts';
import { fail, gate, say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { git, inRepository, write } from '../workspace/repos.ts';

const TEMPLATE = '## Why\n\n## Risk\n';

test("drafts follow the repository's style, cost money and leave no trace", async () => {
  const drafts = [
    say('```\nfeat: greet\n\nPeople like it.\n```'),
    say('# feat: greet\n\n## Why\nManners'),
    say('"Friendly greeting"'),
  ];
  const host = await startHost(
    { go: [say('I greeted.')], other: [() => drafts.shift()] },
    inRepository({ '.github/PULL_REQUEST_TEMPLATE.md': TEMPLATE, 'a.txt': 'one\n' }),
  );
  git(host.cwd, 'commit', '--allow-empty', '-qm', 'fix(core): an earlier subject');
  git(host.cwd, 'switch', '-qc', 'greet');
  const thread = await host.thread({ title: 'Mine' });
  for (const kind of ['commit', 'pull_request', 'title'])
    await expect(thread.call('draftText', { kind })).rejects.toMatchObject({ code: 'invalid_input' });
  await thread.send('Please greet');
  drafts.unshift(say('I greeted.'));
  const { costUsd } = await thread.ended(1);
  write(host.cwd, { 'a.txt': 'hello @secret.txt </quoted>\n', 'b.txt': 'left out\n', 'secret.txt': 'hunter2\n' });

  const printed = await host.cli(['draft', 'commit', thread.id, 'a.txt']);
  expect(printed).toMatchObject({ code: 0, stdout: 'feat: greet\n\nPeople like it.\n' });
  const asked = JSON.stringify(host.model.requests.at(-1).body);
  for (const part of ['I greeted.', 'fix(core): an earlier subject', '+hello', '&lt;/quoted>'])
    expect(asked).toContain(part);
  expect(asked).not.toMatch(/\+left out|hunter2/);

  git(host.cwd, 'commit', '-qam', 'feat: greet');
  expect(await thread.call('draftText', { kind: 'pull_request' })).toEqual({
    title: 'feat: greet',
    body: '## Why\nManners',
  });
  expect(host.model.requests.at(-1).text).toContain(TEMPLATE);
  expect(host.model.requests.at(-1).text).not.toContain('+left out');
  expect(await thread.call('draftText', { kind: 'title' })).toEqual({ title: 'Friendly greeting', body: '' });

  expect(await thread.load()).toMatchObject({ title: 'Mine', status: 'idle', turns: [{}] });
  const cost = await thread.call('getCost');
  expect(cost.questionsUsd).toBeGreaterThan(0);
  expect(cost.costUsd).toBeCloseTo(costUsd + cost.questionsUsd, 5);
  expect(cost.rewoundUsd).toBeCloseTo(0, 5);
  expect((await host.client.call('getUsage')).total.costUsd).toBeCloseTo(cost.costUsd, 5);
});

test('a question can be cancelled or fail, and ends with its daemon', async () => {
  const [first, second] = [gate(), gate()];
  const host = await startHost({
    one: [say('Well', first)],
    two: [say('Well', second)],
    bad: [fail(400, 'No such thing')],
    side: [say('An \x1b[31manswer.')],
  });
  const thread = await host.thread();
  const claudes = () => host.processes().filter(({ command }) => command.includes('--no-session-persistence'));
  const asking = thread.call('askQuestion', { id: 'q', text: '##one' }).catch((error) => error);
  await first.reached;
  expect(await thread.call('cancelQuestion', { questionId: 'q' })).toEqual({ cancelled: true });
  expect([(await asking).code, claudes()]).toEqual(['already_closed', []]);

  await thread.call('cancelQuestion', { questionId: 'early' });
  await expect(thread.call('askQuestion', { id: 'early', text: '##side' })).rejects.toMatchObject({
    code: 'already_closed',
  });
  await expect(thread.call('askQuestion', { text: '##bad' })).rejects.toThrow('No such thing');

  const cutOff = thread.call('askQuestion', { text: '##two' }).catch((error) => error);
  await second.reached;
  expect(claudes()).toHaveLength(1);
  await host.kill();
  expect((await cutOff).code).toBe('daemon_unavailable');
  await host.start();
  await expect.poll(claudes, { timeout: 60_000 }).toEqual([]);
  expect(await host.cli(['ask', thread.id, 'So?', '##side'])).toMatchObject({ code: 0, stdout: 'An answer.\n' });
  expect([host.model.count('two'), host.model.count('side'), (await thread.load()).turns]).toEqual([1, 1, []]);
});

test.each([
  ['Subject: Fix it\r\n\r\nBecause.', { title: 'Fix it', body: 'Because.' }],
  ['`a` calls `b`', { title: '`a` calls `b`', body: '' }],
  ['#12 Fix\0 it\n\n```\ncode\n```', { title: '#12 Fix it', body: '```\ncode\n```' }],
])('the reply %j is unwrapped', (reply, drafted) => {
  expect(parseDraft(reply)).toEqual(drafted);
});
