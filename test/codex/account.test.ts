// Who pays, and secret questions, on the real Codex. Every sign-in and secret here is made up.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { promptOf } from '../../src/codex-server/translate/requests.ts';
import { storableCommand } from '../../src/protocol/secrets.ts';
import { gate, say, tool, use } from '../../src/scripted/steps.ts';
import { mcpThatNeedsSignIn } from '../support/mcp-sign-in.ts';
import { begin, noticesIn } from './rig.ts';

const SECRET = 'hunter2-made-up';

test('the account is shown, a near limit is said once, and so is the move onto credits', async () => {
  const reset = `${Math.floor(Date.now() / 1000) + 9000}`;
  const used = (percent: number) => {
    const window = { 'used-percent': `${percent}`, 'window-minutes': '300', 'reset-at': reset };
    const fields = Object.entries(window).map(([name, value]) => [`x-codex-primary-${name}`, value]);
    const credits = { 'x-codex-credits-has-credits': 'true', 'x-codex-credits-unlimited': 'false' };
    return [{ ...say('ok'), headers: { ...Object.fromEntries(fields), ...credits } }];
  };
  const plays = { early: used(26), near: used(85), nearer: used(95), over: used(100), further: used(100) };
  const codex = ({ modelUrl }) => ({
    model_providers: { scripted: { name: 'scripted', base_url: `${modelUrl}/v1`, requires_openai_auth: true } },
  });
  const { host, thread } = await begin(plays, { codex });
  fs.writeFileSync(path.join(host.home, '.codex/auth.json'), JSON.stringify({ OPENAI_API_KEY: 'made-up' }));
  for (const [at, name] of Object.keys(plays).entries()) {
    await thread.send(`##${name}`);
    await thread.ended(at + 1);
  }
  expect(thread.view.turns.map(noticesIn)).toEqual([
    expect.not.stringContaining('limit'),
    expect.stringMatching(/^You have used 85% of Codex's limit for 5 hours/),
    '',
    expect.stringMatching(/^Codex is on paid extra usage/),
    '',
  ]);
  const account = { kind: 'api_key', label: 'OpenAI API key' };
  expect([thread.view, await host.client.call('checkAgent', { agent: 'codex' })]).toMatchObject([
    { account },
    { account },
  ]);
});

test('the answer to a secret question reaches Codex, and nothing that Afterturn keeps or prints', async () => {
  const options = ['skip', 'later'].map((label) => ({ label, description: label }));
  const questions = [
    { id: 'user', header: 'User', question: 'Which user?', options },
    { id: 'token', header: 'Token', question: 'Which token?', options, isSecret: true },
  ];
  const go = [use(tool('message_user.request_user_input', { questions })), say('done')];
  const { host, thread } = await begin({ go }, { mode: 'plan' });
  await thread.send('##go');
  const request = await thread.request();
  expect(request.questions.map(({ secret }) => secret)).toEqual([undefined, true]);
  expect(promptOf(request, host.cwd).params.questions.map(({ isSecret }) => isSecret)).toEqual([false, true]);
  const { id } = thread.view;
  expect((await host.cli(['show', id])).stdout).toMatch(/afterturn answer .* ANSWER -$/m);
  const answered = await host.cli(['answer', id, 'ada', '-', '--json'], { input: `${SECRET}\n` });
  expect(JSON.parse(answered.stdout).answer.answers).toEqual({ user: ['ada'], token: ['••••••'] });
  expect((await host.model.requested('go', 2)).results[0].text).toContain(SECRET);
  const view = await thread.ended(1);
  expect(noticesIn(view.turns[0])).toContain('Which user? → ada\nWhich token? → ••••••');

  const exported = await host.cli(['export', id, '--json']);
  expect(exported.stdout).toContain('Which token?');
  expect(exported.stdout + JSON.stringify(view)).not.toContain(SECRET);
  const files = fs
    .readdirSync(host.paths.folder, { recursive: true, withFileTypes: true })
    .filter((each) => each.isFile());
  const holding = (text: string) =>
    files.filter(({ parentPath, name }) => fs.readFileSync(path.join(parentPath, name)).includes(text));
  expect(holding('"ada"')).not.toEqual([]);
  expect(holding(SECRET)).toEqual([]);
});

test('a secret answer that the runner missed is replayed as a denial that asks for the question again', () => {
  const answer = { decision: 'allow', answers: { token: [SECRET] } } as const;
  expect(storableCommand({ type: 'answer', requestId: 'r', answer, secret: true })).toEqual({
    type: 'answer',
    requestId: 'r',
    answer: { decision: 'deny', message: expect.stringContaining('Ask for it again') },
  });
});

test('an MCP server that needs a sign-in is named', async () => {
  const mcp_servers = { docs: { url: await mcpThatNeedsSignIn() } };
  const { thread } = await begin({ go: [say(gate())] }, { codex: { mcp_servers } });
  await thread.send('##go');
  await expect.poll(() => thread.view.turns.map(noticesIn).join()).toContain('"docs" needs a sign-in');
});
