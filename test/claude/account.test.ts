// Who pays, on the real Claude. Every sign-in and key here is made up.
import { expect, test } from 'vitest';
import { say } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { mcpThatNeedsSignIn } from '../support/mcp-sign-in.ts';
import { replay, trace } from './replay.ts';
import { begin, itemsOf, write } from './rig.ts';

const KEY = 'sk-ant-api03-made-up-0123456789abcdefghijKLMN';
/** As Claude's terminal writes it after its question about this key. */
const TAIL = '456789abcdefghijKLMN';
const TOKEN = 'made-up-token';
const oauthAccount = {
  emailAddress: 'ada@example.com',
  organizationName: 'Ada Ltd',
  accountUuid: '1',
  organizationUuid: '2',
};
const MAX = { kind: 'subscription', label: 'Claude Max', user: 'ada@example.com, Ada Ltd' };
const API_KEY = { kind: 'api_key', label: 'API key from ANTHROPIC_API_KEY' };

function signIn(home: string, customApiKeyResponses = {}) {
  const scopes = ['user:inference', 'user:profile'];
  const claudeAiOauth = { accessToken: TOKEN, refreshToken: 'r', expiresAt: 4e12, scopes, subscriptionType: 'max' };
  write(home, '.claude/.credentials.json', { claudeAiOauth });
  write(home, '.claude/.claude.json', { oauthAccount, customApiKeyResponses });
}

const noticesOf = ({ turns }) => turns.flatMap((turn) => itemsOf(turn, 'notice').map(({ text }) => text));

test('an exported key pays only where it would in the terminal, and the account is shown', async () => {
  const config = { agents: { keyed: { adapter: 'claude', env: { ANTHROPIC_API_KEY: KEY } } } };
  const host = await startHost({}, { config, setUp: () => ({ ANTHROPIC_API_KEY: KEY }) });
  async function pays(agent = 'claude') {
    const thread = await host.thread({ agent });
    await thread.send('##go');
    const view = await thread.ended(1);
    await thread.call('stop', { scope: 'all' });
    const { account } = await host.client.call('checkAgent', { agent });
    expect(view.account).toEqual(account);
    const { headers } = host.model.requests.findLast(({ name }) => name === 'go');
    return { sent: headers['x-api-key'] ?? headers.authorization, account, notices: noticesOf(view) };
  }
  expect(await pays()).toEqual({ sent: KEY, account: API_KEY, notices: [] });

  signIn(host.home);
  const unapproved = expect.stringContaining('you have not approved it');
  expect(await pays()).toEqual({
    sent: `Bearer ${TOKEN}`,
    account: { ...MAX, note: unapproved },
    notices: [unapproved],
  });
  expect((await host.cli(['doctor', 'claude'])).stdout).toContain('Paid by: Claude Max (ada@example.com, Ada Ltd)');
  expect((await host.cli(['show'])).stdout).toContain('Paid by: Claude Max (ada@example.com, Ada Ltd)');

  signIn(host.home, { approved: [], rejected: [TAIL] });
  expect(await pays()).toMatchObject({ sent: `Bearer ${TOKEN}`, account: MAX });
  expect(await pays('keyed')).toMatchObject({ sent: KEY, account: API_KEY });

  signIn(host.home, { approved: [TAIL], rejected: [] });
  expect(await pays()).toMatchObject({ sent: KEY, notices: [expect.stringMatching(/billed per token. You approved/)] });

  signIn(host.home);
  write(host.home, '.claude/.credentials.json', {});
  expect(await pays()).toMatchObject({ sent: KEY, notices: [expect.stringContaining('cannot use that sign-in')] });
});

test('a declined key does not stand in for a missing sign-in', async () => {
  const { host, ask } = await begin({}, { env: { ANTHROPIC_API_KEY: KEY } });
  write(host.home, '.claude/.claude.json', { customApiKeyResponses: { approved: [], rejected: [TAIL] } });
  const advice = expect.stringMatching(/auth login.*you declined it/);
  expect((await ask('##go')).failure).toMatchObject({ code: 'signed_out', message: advice });
  expect(await host.client.call('checkAgent', { agent: 'claude' })).toMatchObject({ state: 'signed_out', fix: advice });
  expect(host.model.requests).toEqual([]);
});

test('a near limit is said once for the account, and extra usage on each thread with one notification', async () => {
  const reset = Math.floor(Date.now() / 1000) + 400_000;
  const used = (week: number, more = {}) => {
    const window = { reset, '7d-reset': reset, '7d-utilization': week, 'representative-claim': 'seven_day' };
    const fields = Object.entries({ status: 'allowed_warning', ...window, ...more });
    const headers = Object.fromEntries(
      fields.map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, `${value}`]),
    );
    return [{ ...say('ok'), headers }];
  };
  const plays = {
    early: used(0.26),
    near: used(0.91),
    nearer: used(0.95),
    over: used(1, { status: 'rejected', 'overage-status': 'allowed' }),
    further: used(1.02, { status: 'rejected', 'overage-status': 'allowed_warning' }),
  };
  const { host, thread, ask } = await begin(plays, { env: { ANTHROPIC_API_KEY: undefined } });
  signIn(host.home);
  await ask('##early');
  expect(noticesOf(thread.view)).toEqual([]);
  await ask('##near');
  await host.kill();
  await host.start();
  const other = await host.thread();
  for (const [at, text] of ['##nearer', '##over', '##further'].entries()) {
    await other.send(text);
    await other.ended(at + 1);
  }
  await ask('##over');
  const extra = expect.stringMatching(/^Claude is on paid extra usage.* resets at \d/);
  const near = expect.stringMatching(/^You have used 91% of Claude's limit for 7 days. It resets at \d/);
  expect([noticesOf(thread.view), noticesOf(other.view)]).toEqual([[near, extra], [extra]]);
  await expect
    .poll(async () => (await host.client.call('listNotifications')).notifications.filter(({ kind }) => kind !== 'done'))
    .toMatchObject([
      { kind: 'extra_usage', threadId: other.view.id, text: expect.stringContaining('paid extra usage') },
    ]);
});

test('an MCP server that needs a sign-in is named once', async () => {
  const url = await mcpThatNeedsSignIn();
  const { host, thread, ask } = await begin();
  write(host.home, '.claude/.claude.json', { mcpServers: { docs: { type: 'http', url } } });
  await ask('##go');
  const notice = expect.stringMatching(/^The MCP server "docs" needs a sign-in.*afterturn tools sign-in/);
  await thread.until((view) => noticesOf(view).length);
  await ask('##again');
  expect(noticesOf(thread.view)).toEqual([notice]);
});

test('what a sign-in command printed at the start is shown', async () => {
  const host = await startHost(
    {},
    {
      setUp({ home, modelUrl }) {
        write(home, '.claude/settings.json', { awsAuthRefresh: 'echo Refused; exit 1' });
        const aws = { AWS_REGION: 'us-east-1', AWS_EC2_METADATA_DISABLED: 'true', AWS_ENDPOINT_URL: modelUrl };
        return { ...aws, CLAUDE_CODE_USE_BEDROCK: '1', ANTHROPIC_BEDROCK_BASE_URL: modelUrl };
      },
    },
  );
  const thread = await host.thread();
  await thread.send('##go');
  const view = await thread.until((view) => noticesOf(view).includes('Claude is signing in:\nRefused'));
  expect(view.account).toEqual({ kind: 'other', label: 'Amazon Bedrock' });
});

test("each line of a sign-in shows once, on frames written from the SDK's types", () => {
  const frames = [
    { isAuthenticating: true, output: ['Open the link'] },
    { isAuthenticating: true, output: ['Open the link', 'Code: ABCD'] },
    { isAuthenticating: false, output: ['Open the link', 'Code: ABCD'], error: 'Timed out' },
  ];
  expect(trace(replay(frames.map((frame, at) => ({ type: 'auth_status', uuid: `u${at}`, ...frame }))).events)).toEqual([
    expect.stringMatching(/signing in:⏎Open the link$/),
    expect.stringMatching(/signing in:⏎Code: ABCD$/),
    expect.stringMatching(/reported an error: Timed out$/),
  ]);
});
