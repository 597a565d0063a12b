// What an ACP agent writes into a project in ordinary work asks for no trust.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { say, shell, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { begin, claudeAcp, opencodeAcp, writeFile } from './rigs.ts';

const untrustedIn = async ({ client, cwd }) =>
  (await client.call('getTrust', { agent: 'mine', cwd })).findings.filter(({ trusted }) => !trusted);

test('the rule of an "Always allow" needs no trust, but any other does', async () => {
  const { host, thread } = await begin(claudeAcp(1), { go: [use(shell('npm run build')), say('done')] });
  await thread.send('##go');
  const request = await thread.request();
  await thread.call('answerRequest', { requestId: request.id, decision: 'allow_always' });
  await thread.ended(1);
  const file = path.join(host.cwd, '.claude/settings.local.json');
  const { allow } = JSON.parse(fs.readFileSync(file, 'utf8')).permissions;
  expect([allow, await untrustedIn(host)]).toEqual([['Bash(npm run *)'], []]);
  writeFile(file, { permissions: { allow: [...allow, 'Bash(npm *)'] } });
  expect(await untrustedIn(host)).toMatchObject([{ what: expect.stringContaining('Bash(npm *)') }]);
});

test("OpenCode's own files in a project need no trust", async () => {
  const host = await startHost({}, opencodeAcp());
  writeFile(path.join(host.cwd, '.opencode/command/tidy.md'), 'Tidy up');
  writeFile(path.join(host.cwd, 'opencode.json'), { permission: { bash: 'ask' } });
  await host.client.call('setTrust', { cwd: host.cwd });
  const thread = await host.thread({ agent: 'mine' });
  await thread.send('##go');
  await thread.ended(1);
  expect(await untrustedIn(host)).toEqual([]);
});
