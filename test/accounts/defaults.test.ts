// A project's defaults for new threads.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { git, initRepository, inRepository, write } from '../workspace/repos.ts';

const config = {
  agents: { claude: { effort: 'low', mode: 'plan' }, work: { adapter: 'claude', effort: 'high' } },
  projects: { '~/project': { agent: 'work', agents: { work: { model: 'haiku', mode: 'acceptEdits' } } } },
};
const OF_PROJECT = ['work', { model: 'haiku', effort: 'high', mode: 'acceptEdits' }];
const OF_USER = ['claude', { effort: 'low', mode: 'plan' }];

test("a project's defaults reach its folders and worktrees, and no folder that only claims to be one", async () => {
  const host = await startHost({ go: [say('Done.')] }, inRepository({ 'src/a.txt': 'a' }, { config }));
  const { client, cwd, home } = host;
  async function startedIn(folder: string, more = {}) {
    const { agent, settings } = await client.call('createThread', { cwd: folder, ...more });
    return [agent, settings];
  }
  const { cwd: ours } = await client.call('createThread', { cwd, worktree: true });
  const [byHand, link, clone, claimant] = ['by-hand', 'link', 'project/vendor', 'claimant'].map((name) =>
    path.join(home, name),
  );
  git(cwd, 'worktree', 'add', byHand);
  fs.symlinkSync(cwd, link);
  fs.mkdirSync(clone);
  initRepository(clone, { 'a.txt': 'a' });
  write(claimant, { '.git': fs.readFileSync(path.join(byHand, '.git')) });

  for (const folder of [cwd, path.join(cwd, 'src'), link, ours, path.join(ours, 'src'), byHand])
    expect(await startedIn(folder), folder).toEqual(OF_PROJECT);
  expect(await startedIn(cwd, { worktree: true })).toEqual(OF_PROJECT);
  for (const folder of [home, clone, claimant]) expect(await startedIn(folder), folder).toEqual(OF_USER);
  expect(await startedIn(cwd, { agent: 'claude' })).toEqual(OF_USER);
  expect(await startedIn(cwd, { model: 'opus', mode: null })).toEqual(['work', { model: 'opus', effort: 'high' }]);

  expect((await host.cli(['agents'])).stdout).toMatch(/work \* +Claude \(work\) +haiku · high · acceptEdits/);
  expect((await host.cli(['run', '##go'])).stdout).toContain('Done.');
  expect((await host.model.requested('go')).body.model).toContain('haiku');

  // A switch takes the project's model, and still allows no more than the thread did.
  const { id: threadId } = await client.call('createThread', { cwd, agent: 'claude' });
  const switched = await client.call('updateThread', { threadId, agent: 'work' });
  expect(switched.settings).toMatchObject({ model: 'haiku', mode: 'plan' });

  for (const [keys, value, reason] of [
    [['~/project', 'agents', 'work', 'mode'], 'yolo', 'is not one of'],
    [['~/project', 'agent'], 'nobody', 'is not one of'],
    [['project', 'agent'], 'claude', 'not a full path'],
  ])
    await expect(client.call('changeConfig', { changes: [{ path: ['projects', ...keys], value }] })).rejects.toThrow(
      reason,
    );
});

test("an entry that sets only a model keeps the mode of the project's other entries", async () => {
  const projects = {
    '~/project': { agents: { claude: { mode: 'plan', model: 'opus' } } },
    '~/project/': { agents: { claude: { effort: 'low' } } },
    '~/project/src': { agents: { claude: { model: 'haiku' } } },
  };
  const config = { agents: { claude: { mode: 'bypassPermissions' } }, projects };
  const { client, cwd } = await startHost({}, inRepository({ 'src/a.txt': 'a' }, { config }));
  const settingsIn = async (folder: string) => (await client.call('createThread', { cwd: folder })).settings;
  expect(await settingsIn(cwd)).toEqual({ mode: 'plan', model: 'opus', effort: 'low' });
  expect(await settingsIn(path.join(cwd, 'src'))).toEqual({ mode: 'plan', model: 'haiku', effort: 'low' });
});
