import { spawn } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { AppServer } from '../../src/agents/codex/app-server.ts';
import { say, use } from '../../src/scripted/steps.ts';
import { codexEnvironment, sandboxed } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { outline } from '../support/thread.ts';
import { importAll } from './rigs.ts';

test("a fork keeps its permission mode, and does not mark the project as trusted in Codex's configuration", async () => {
  const host = await startHost({ write: [use(sandboxed('touch made')), say('done')] }, { setUp: codexEnvironment });
  const thread = await host.thread({ agent: 'codex', mode: 'auto' });
  await thread.send('##go');
  await thread.ended(1);
  const fork = await host.follow((await thread.call('forkThread')).id);
  await fork.send('##write');
  await fork.ended(2);
  const config = fs.readFileSync(path.join(host.home, '.codex/config.toml'), 'utf8');
  expect([fs.existsSync(path.join(host.cwd, 'made')), config.includes('trust')]).toEqual([true, false]);
});

test('a session in the format of older versions is imported too', async () => {
  const host = await startHost({ go: [say('done')] }, { setUp: codexEnvironment });
  let onEnd = () => {};
  const notified = ({ method }) => method === 'turn/completed' && onEnd();
  const server = new AppServer(spawn('codex', ['app-server'], { env: host.env }), () => {}, {
    notified,
    asked: () => false,
  });
  await server.initialize();
  const { thread } = await server.call('thread/start', { cwd: host.cwd, historyMode: 'legacy' });
  for (const text of ['##go', '##more']) {
    await new Promise((resolve, reject) => {
      onEnd = resolve;
      server.call('turn/start', { threadId: thread.id, input: [{ type: 'text', text }] }).catch(reject);
    });
  }
  await server.end();
  const [{ threadId }] = await importAll(host, 'codex');
  expect(outline(await host.client.call('getThread', { threadId }))).toEqual([
    ['user', 'completed', '##go', 'done'],
    ['user', 'completed', '##more', 'more-0'],
  ]);
});
