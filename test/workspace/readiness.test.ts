// A new worktree gets its dependencies, says what it lacks, and can be set up again.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { HOLD, holding, startProject } from '../merge/rig.ts';
import { installed, NPM_PROJECT } from './packages.ts';
import { read, runs, standIn, write } from './repos.ts';

const FILES = { ...NPM_PROJECT, '.gitignore': 'node_modules\n.env*\ndist\n*.log\ndata/\n' };
/** It copies, and then waits or fails as files in the home folder say. */
const CP = `/bin/cp "$@"; ${HOLD}; [ ! -e ~/full ] || { echo 'cp: error writing: No space left on device' >&2; exit 1; }`;

async function nodeProject() {
  const plays = { use: runs('node -e \'require("a")\' > used') };
  const host = await startProject(FILES, plays, { setUp: ({ home }) => standIn(home, 'cp', CP) });
  write(host.cwd, installed());
  return host;
}

test('the agent starts during the clone, which survives a kill, and its first command finds the dependencies', async () => {
  const host = await nodeProject();
  const hold = holding(host);
  const thread = await host.thread({ worktree: true });
  const { root } = thread.view.worktree;
  await thread.send('##use');
  await expect.poll(hold.isReached).toBe(true);
  await expect.poll(async () => (await host.client.call('status')).liveAgents).toBe(1);
  await host.kill();
  expect(fs.existsSync(path.join(root, 'node_modules'))).toBe(false);
  await host.start();
  expect((await thread.load()).queue).toMatchObject([{ state: 'queued' }]);
  hold.release();
  await thread.ended(1);
  expect([read(root, 'used'), thread.view.worktree.dependencies]).toEqual(['from a\n', { status: 'cloned' }]);
  expect(fs.readdirSync(path.dirname(root))).toEqual(['project']);
});

test('a full disk or a Stop leaves nothing, and the install command and the ignored files are offered', async () => {
  const host = await nodeProject();
  const hold = holding(host);
  const stopped = await host.thread({ worktree: true });
  await expect.poll(hold.isReached).toBe(true);
  await stopped.call('stop');
  hold.release();
  expect((await stopped.load()).worktree.dependencies).toMatchObject({ status: 'missing', install: 'npm ci' });

  write(host.home, { full: '' });
  write(host.cwd, { '.env.local': 'secret', 'data/a [1].db': 'rows', 'dist/main.js': '', 'debug.log': '' });
  write(host.cwd, { '.git/info/exclude': 'yarn.lock\n', 'yarn.lock': '' });
  const { stdout, stderr } = await host.cli(['run', '--worktree', '--detach', 'hello']);
  expect(stderr).toMatch(/the disk is full\. Install them with `afterturn setup \w+ --run 'npm ci'`/);
  expect(stderr).toContain('Not copied, because git ignores them: .env.local, data/.');
  const thread = await host.follow(stdout.trim());
  const { root } = thread.view.worktree;
  for (const each of [root, stopped.view.cwd])
    expect([fs.readdirSync(path.dirname(each)), fs.existsSync(`${each}/node_modules`)]).toEqual([['project'], false]);

  await expect(thread.call('copyIgnoredFiles', { paths: ['../hold'] })).rejects.toMatchObject({
    code: 'invalid_input',
  });
  await host.cli(['setup', thread.id, '--include', '--always']);
  expect([read(root, '.env.local'), read(root, 'data/a [1].db')]).toEqual(['secret', 'rows']);
  const next = await host.thread({ worktree: true });
  expect([read(next.view.cwd, '.env.local'), (await next.call('getReadiness')).uncopied]).toEqual(['secret', []]);
  expect((await thread.call('previewDelete')).worktree.work).toEqual([]);
});

test('a failed setup runs again, and the agent that started early reads what it wrote', async () => {
  const host = await startProject();
  const setup = `${HOLD}; test -e ~/fixed && echo 'Always mention okapis.' > CLAUDE.md`;
  const hold = holding(host);
  const thread = await host.thread({ worktree: true, setup });
  await thread.send('hello');
  await expect(thread.call('runSetup')).rejects.toMatchObject({ code: 'session_busy' });
  await expect.poll(async () => (await host.client.call('status')).liveAgents).toBe(1);
  hold.release();
  await thread.until(({ queue }) => queue[0]?.hold === 'setup');
  expect((await host.cli(['setup', thread.id, '--run'])).code).toBe(1);
  write(host.home, { fixed: '' });
  expect((await host.cli(['setup', thread.id, '--run'])).code).toBe(0);
  await thread.ended(1);
  expect(JSON.stringify(host.model.requests)).toContain('okapis');
});
