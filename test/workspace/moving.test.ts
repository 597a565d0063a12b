// Folders that move, and branches that are renamed.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say, tool, use } from '../../src/scripted/steps.ts';
import { everyAgent } from '../delegation/rig.ts';
import { callTool } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { git, inRepository, listed, read, runs, turnOf, write } from './repos.ts';

const WRITES = {
  claude: tool('Write', { file_path: 'new.txt', content: 'new\n' }),
  codex: callTool('apply_patch', '*** Begin Patch\n*** Add File: new.txt\n+new\n*** End Patch'),
  opencode: tool('write', { filePath: 'new.txt', content: 'new\n' }),
  pi: tool('write', { path: 'new.txt', content: 'new\n' }),
};

test.each(Object.keys(WRITES))('%s goes on with its session in the new place of a moved project', async (agent) => {
  const plays = { first: [say('The word is quince.')], edit: [use(WRITES[agent]), say('Done.')] };
  const host = await startHost(plays, inRepository({}, { setUp: agent === 'claude' ? undefined : everyAgent() }));
  const thread = await host.thread({ agent });
  await turnOf(thread, '##first');
  const moved = path.join(host.home, 'moved');
  fs.renameSync(host.cwd, moved);
  await expect(thread.send('##edit')).rejects.toMatchObject({ code: 'folder_missing' });
  await thread.call('moveThread', { cwd: moved });
  await thread.send('##edit');
  const { requests } = await thread.until((view) => view.requests.length || view.turns[1]?.endedAt);
  for (const { id } of requests) await thread.call('answerRequest', { requestId: id, decision: 'allow' });
  const { turns } = await thread.ended(2);
  expect([read(moved, 'new.txt'), fs.existsSync(host.cwd)]).toEqual(['new\n', false]);
  expect(turns[1].items.filter(({ kind }) => kind === 'notice')).toEqual([]);
  // As the model's own message, and not as a record of the conversation in the user's.
  const { messages, input } = (await host.model.requested('edit')).body;
  const said = (messages ?? input).filter(({ role }) => role === 'assistant');
  expect(JSON.stringify(said)).toContain('quince');
});

test('an agent that cannot resume in the new place is told of the conversation', async () => {
  const plays = { first: [say('The word is quince.')], second: [say('Done.')] };
  const host = await startHost(plays, inRepository({}, { setUp: everyAgent() }));
  const thread = await host.thread({ agent: 'gemini' });
  await turnOf(thread, '##first');
  fs.renameSync(host.cwd, path.join(host.home, 'moved'));
  await thread.call('moveThread', { cwd: '~/moved' });
  expect((await turnOf(thread, '##second')).status).toBe('completed');
  expect(JSON.stringify((await host.model.requested('second')).body)).toContain('quince');
});

test('an agent that is at work can be steered after its folder has moved', async () => {
  const host = await startHost({ edit: [use(WRITES.claude)] });
  const thread = await host.thread({ mode: 'default' });
  await thread.send('##edit');
  await thread.request();
  fs.renameSync(host.cwd, path.join(host.home, 'moved'));
  expect(await thread.send('Leave that file', { whenBusy: 'steer' })).toMatchObject({ state: 'sent' });
});

test('a moved project is named as gone, and its threads, their diffs and their worktrees follow it', async () => {
  const host = await startHost({ work: runs('echo 1 > one.txt') }, inRepository({ 'part/a': '' }));
  const [plain, inner, inTree] = [
    await host.thread(),
    await host.thread({ cwd: path.join(host.cwd, 'part') }),
    await host.thread({ worktree: true }),
  ];
  const { id: turn } = await turnOf(plain, '##work');
  const diff = listed(await plain.call('getDiff', { turn }));
  const moved = path.join(host.home, 'new place');
  fs.renameSync(host.cwd, moved);
  for (const thread of [plain, inTree])
    await expect(thread.call('getDiff')).rejects.toThrow(`${host.cwd} is gone. If it has moved`);
  fs.mkdirSync(host.cwd);
  git(host.cwd, 'init', '-q');
  await expect(inTree.call('moveThread', { cwd: host.cwd })).rejects.toThrow('is not the repository');
  fs.rmSync(host.cwd, { recursive: true });

  expect((await plain.call('moveThread', { cwd: moved })).others.sort()).toEqual([inner.id, inTree.id].sort());
  expect([(await inner.load()).cwd, (await inTree.load()).worktree.project]).toEqual([path.join(moved, 'part'), moved]);
  expect(listed(await plain.call('getDiff', { turn }))).toEqual(diff);
  expect([listed(await plain.call('getDiff')), listed(await inTree.call('getDiff'))]).toEqual([['add one.txt'], []]);
  await plain.call('rewind', { turnId: turn, files: true });
  expect(read(moved, 'one.txt')).toBeUndefined();
  expect(await inTree.call('deleteThread')).toEqual({});
  expect(git(moved, 'worktree', 'list').split('\n')).toHaveLength(1);
});

test('a thread follows its renamed branch and its moved worktree, and can go on without one that is gone', async () => {
  const host = await startHost({ rename: runs('git branch -m by-agent') }, inRepository());
  const [thread, other] = [await host.thread({ worktree: true }), await host.thread({ worktree: true })];
  await turnOf(thread, '##rename');
  expect((await host.cli(['ls'])).stdout).toContain('[by-agent]');
  await host.kill('SIGTERM');
  git(other.view.cwd, 'branch', '-m', 'meanwhile');
  await host.start();
  await other.until(({ worktree }) => worktree.branch === 'meanwhile');
  git(host.cwd, 'branch', '-m', 'meanwhile', 'by-user');
  await other.until(({ worktree }) => worktree.branch === 'by-user');
  expect([await other.call('deleteThread'), git(host.cwd, 'branch', '--list', 'by-user')]).toEqual([{}, '']);

  const moved = path.join(host.home, 'tree');
  write(thread.view.cwd, { 'mine.txt': '' });
  fs.renameSync(thread.view.cwd, moved);
  expect((await host.cli(['diff', thread.id])).stderr).toMatch(/worktree .* is gone.*afterturn move.* by-agent`/s);
  expect((await host.cli(['move', thread.id, '../tree'])).stdout).toContain(`works in ${moved}, a worktree of`);
  expect([listed(await thread.call('getDiff')), git(host.cwd, 'worktree', 'list')]).toEqual([
    ['add mine.txt'],
    expect.stringContaining(moved),
  ]);
  fs.rmSync(moved, { recursive: true });
  expect((await host.cli(['move', thread.id, '.'])).stdout).toContain(`works in ${host.cwd}, with no worktree`);
  expect(await thread.call('checkFolder')).toEqual({});
});
