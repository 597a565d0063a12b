// The user's own configuration, settings, commands, usage, resume and failures, on the real CLI.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { USAGE } from '../../src/scripted/anthropic.ts';
import { after, fail, gate, say, shell, subagent, tool, use } from '../../src/scripted/steps.ts';
import { namesUnder } from '../support/files.ts';
import { outline, saidIn } from '../support/thread.ts';
import { answered, begin, itemsOf, write } from './rig.ts';

const sentFor = async (host, play) => JSON.stringify((await host.model.requested(play)).body);
const notices = (turn) => itemsOf(turn, 'notice').map(({ text }) => text);

const MCP_SERVER = `require('readline').createInterface(process.stdin).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'own', version: '1' } },
    'tools/list': { tools: [{ name: 'ping', inputSchema: { type: 'object' } }] },
    'tools/call': { content: [{ type: 'text', text: 'pong' }] },
  }[method];
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, ...(result ? { result } : { error: { code: -32601, message: 'no' } }) }));
});`;

test("Claude runs with its own prompt and the user's settings, CLAUDE.md, skills, hooks and MCP servers", async () => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo from-my-hook' }] }] };
  const { host, thread, answer } = await begin(
    { go: [use(tool('mcp__own__ping', { loud: true }))] },
    { settings: { model: 'sonnet', hooks }, files: { 'CLAUDE.md': 'The project rule is heron.' } },
  );
  write(host.home, '.claude/skills/greet/SKILL.md', '---\ndescription: Greets egrets\n---\nSay hello.');
  const mcpServers = { own: { command: 'node', args: ['-e', MCP_SERVER] }, broken: { command: 'false' } };
  write(host.home, '.claude/.claude.json', { mcpServers });
  await thread.send('##go');
  expect(await answer('allow')).toMatchObject({ title: 'Use own: ping', input: '{\n  "loud": true\n}' });
  const { turns, resolved } = await thread.ended(1);
  const sent = await sentFor(host, 'go');
  for (const part of ['heron', 'Greets egrets', 'from-my-hook']) expect(sent).toContain(part);
  expect([resolved.model, itemsOf(turns[0], 'tool')[0].output]).toEqual([expect.stringContaining('sonnet'), 'pong']);
  // Without Claude's own prompt, the SDK sends two short lines.
  expect(JSON.stringify((await host.model.requested('go')).body.system).length).toBeGreaterThan(3000);
  expect(notices(turns[0])).toEqual([expect.stringContaining('"broken" did not start')]);
  const { commands } = await host.client.call('getCatalog', { agent: 'claude', cwd: host.cwd });
  expect(commands.map(({ name }) => name)).toEqual(expect.arrayContaining(['greet', 'compact', 'clear']));
});

test('asking for the catalog leaves no session and calls no model', async () => {
  const { host } = await begin();
  const { models, modes } = await host.client.call('getCatalog', { agent: 'claude', cwd: host.cwd });
  expect(models).toContainEqual(expect.objectContaining({ id: 'sonnet', efforts: expect.arrayContaining(['low']) }));
  expect(modes.map(({ id }) => id)).toContain('plan');
  const written = namesUnder(path.join(host.home, '.claude'));
  expect([written.filter((name) => name.endsWith('.jsonl')), host.model.requests]).toEqual([[], []]);
});

test("model and effort change mid-thread, and go back to the user's own", async () => {
  const { host, thread, ask } = await begin(
    {},
    { settings: { model: 'haiku' }, thread: { model: 'opus', effort: 'high' } },
  );
  const usedFor = async (play) => {
    await ask(`##${play}`);
    const { model, output_config } = (await host.model.requested(play)).body;
    expect(thread.view.resolved).toMatchObject({ model, effort: output_config.effort });
    return [model.split('-')[1], output_config.effort];
  };
  expect(await usedFor('a')).toEqual(['opus', 'high']);
  await thread.call('updateThread', { model: 'sonnet', effort: 'low' });
  expect(await usedFor('b')).toEqual(['sonnet', 'low']);
  await thread.call('updateThread', { model: null, effort: null });
  expect(await usedFor('c')).toEqual(['haiku', expect.not.stringMatching('low')]);
  expect(await sentFor(host, 'c')).toContain('##a');
});

test('a change of mode between two tool calls governs the second, in both directions', async () => {
  const [second, third] = [gate(), gate()];
  const touch = (name) => use(shell(`touch ${name}`));
  const { thread, answer, exists } = await begin({
    go: [touch('a'), after(second, touch('b')), after(third, touch('c'))],
  });
  await thread.send('##go');
  await answer('allow');
  for (const [held, mode] of [
    [second, 'acceptEdits'],
    [third, 'default'],
  ]) {
    await held.reached;
    await thread.call('updateThread', { mode });
    await thread.until(({ resolved }) => resolved.mode === mode);
    held.open();
  }
  expect([(await thread.request()).command, exists('b'), exists('c')]).toEqual(['touch c', true, false]);
});

test('a thread can take up bypassing permissions, and leave it again', async () => {
  // Claude refuses this mode to root outside a sandbox, and a test's throwaway home is one.
  const { thread, ask, exists } = await begin(
    { a: [use(shell('touch a'))], b: [use(shell('touch b'))] },
    { env: { IS_SANDBOX: '1' } },
  );
  await ask('##warm');
  await thread.call('updateThread', { mode: 'bypassPermissions' });
  expect([notices(await ask('##a')), exists('a')]).toEqual([[], true]);
  await thread.call('updateThread', { mode: 'default' });
  await thread.send('##b');
  expect([(await thread.request()).command, exists('b')]).toEqual(['touch b', false]);
});

test("/model and /effort become the thread's choice", async () => {
  const { host, thread, ask, endAgent } = await begin();
  expect(saidIn(await ask('/model haiku'))).toContain('Haiku');
  await ask('/effort low');
  const { settings } = await thread.until((view) => view.settings.effort);
  expect(settings).toEqual({ model: expect.stringContaining('haiku'), effort: 'low' });
  await endAgent();
  await ask('##next');
  expect((await host.model.requested('next')).body.model).toBe(settings.model);
});

test('/clear forgets the conversation, also across a resume', async () => {
  const { host, thread, ask, endAgent } = await begin();
  await ask('heron ##go');
  expect([notices(await ask('/clear')), thread.view.context.usedTokens]).toEqual([
    [expect.stringMatching(/cleared/)],
    0,
  ]);
  await endAgent();
  expect(notices(await ask('##next'))).toEqual([]);
  expect(await sentFor(host, 'next')).not.toContain('heron');
});

test.for(['completed', 'cancelled'])('/compact is a turn that shows while it lasts, and can be %s', async (status) => {
  const held = gate();
  const { thread, ask } = await begin({ other: [after(held, say('the summary'))] });
  await ask('##go');
  await thread.send('/compact');
  await held.reached;
  const view = await thread.until(({ activity }) => activity);
  expect([view.activity, view.turns[1].status]).toEqual([{ kind: 'compacting' }, 'running']);
  if (status === 'completed') held.open();
  else await thread.call('stop');
  const { turns } = await thread.ended(2);
  expect(turns.map((turn) => turn.status)).toEqual(['completed', status]);
  expect(notices(turns[1]).some((text) => text.includes('compacted the'))).toBe(status === 'completed');
});

test("each turn has its own usage with its subagents', and a resume counts nothing again", async () => {
  const { thread, ask, endAgent } = await begin({ sub: [use(subagent('child', { run_in_background: false }))] });
  const { usage } = await ask('##go');
  expect(usage).toMatchObject({
    inputTokens: USAGE.input_tokens,
    outputTokens: USAGE.output_tokens,
    model: expect.stringContaining('claude'),
  });
  expect(thread.view.context).toEqual({
    usedTokens: USAGE.input_tokens + USAGE.output_tokens,
    windowTokens: expect.any(Number),
  });
  await endAgent();
  expect((await ask('##next')).usage).toEqual(usage);
  expect((await ask('##sub')).usage.inputTokens).toBe(3 * USAGE.input_tokens);
  expect(thread.view.costUsd / usage.costUsd).toBeCloseTo(5);
});

test('when the session is gone, the thread says so, and the message runs once, with a record of the conversation', async () => {
  const { host, thread, ask, endAgent } = await begin();
  const expire = async () => {
    await endAgent();
    fs.rmSync(path.join(host.home, '.claude/projects'), { recursive: true });
  };
  const remembered = async (play) => (await sentFor(host, play)).match(/(User: )?(heron|egret)/g);
  await ask('heron ##go');
  await expire();
  expect(notices(await ask('egret ##next'))).toEqual([expect.stringContaining('could not resume')]);
  await endAgent();
  expect(notices(await ask('##last'))).toEqual([]);
  expect([host.model.count('next'), outline(thread.view)[2]]).toEqual([1, answered('last')]);
  expect(await remembered('last')).toEqual(['User: heron', 'egret']);

  // A slash command cannot carry the record, which then waits for a message, even in a later process.
  await expire();
  await ask('/cost');
  await endAgent();
  await ask('##after');
  expect(await remembered('after')).toEqual(['User: heron', 'User: egret']);
});

test('with no sign-in the turn fails at once, and it and the check say how to sign in', async () => {
  const { host, ask } = await begin({}, { env: { ANTHROPIC_API_KEY: undefined } });
  const { failure } = await ask('##go');
  expect(failure).toEqual({
    code: 'signed_out',
    message: expect.stringMatching(/^Not logged in\. .*claude auth login/),
  });
  const check = await host.client.call('checkAgent', { agent: 'claude' });
  expect([check.state, failure.message.endsWith(check.fix)]).toEqual(['signed_out', true]);
});

test('a refused key fails after two tries, not ten', async () => {
  const { host, ask } = await begin({ go: [fail(401, 'invalid x-api-key')] });
  expect(await ask('##go')).toMatchObject({ status: 'failed', failure: { code: 'signed_out' } });
  expect(host.model.count('go')).toBe(2);
});

test('an unknown model fails the turn and names itself, and another model works', async () => {
  const refuse = ({ body }) => (body.model === 'nope' ? fail(404, 'model: nope') : say('fine'));
  const { thread, ask } = await begin({ go: [refuse], aside: [refuse] });
  await ask('##go');
  await thread.call('updateThread', { model: 'nope' });
  const { failure } = await ask('##go');
  expect(failure).toEqual({ code: 'unknown_model', message: expect.stringMatching(/nope.*Choose another model/) });
  await thread.call('updateThread', { model: 'sonnet' });
  expect(saidIn(await ask('##go'))).toBe('fine');
});

test('when Claude falls back on another model by itself, the turn says so', async () => {
  let first: string | undefined;
  const refuseFirst = ({ body }) => {
    first ??= body.model;
    return body.model === first ? fail(400, 'not this one') : say('fine');
  };
  const { ask } = await begin({ go: [refuseFirst] });
  const turn = await ask('##go');
  expect(saidIn(turn)).toBe('fine');
  expect(turn.items.filter(({ kind }) => kind === 'notice')).toMatchObject([
    { level: 'warning', text: expect.stringMatching(/^Switched to .*not this one/) },
  ]);
});

test('a rate limit shows while Claude waits, and then fails the turn and holds the queue', async () => {
  const retry = gate();
  const attempts = [fail(429, 'slow down'), after(retry, fail(429, 'slow down'))];
  const { thread } = await begin({ go: [() => attempts.shift()] }, { env: { CLAUDE_CODE_MAX_RETRIES: '1' } });
  await thread.send('##go');
  await thread.send('##next');
  expect((await thread.until(({ activity }) => activity)).activity.reason).toContain('429');
  retry.open();
  expect(await thread.ended(1)).toMatchObject({
    turns: [{ status: 'failed', failure: { code: 'usage_limit', message: expect.stringContaining('slow down') } }],
    queue: [{ state: 'held' }],
  });
});

test("a message that the user's own hook refuses says why, and calls no model", async () => {
  const hooks = { UserPromptSubmit: [{ hooks: [{ type: 'command', command: 'echo "not on Fridays" >&2; exit 2' }] }] };
  const { host, ask } = await begin({}, { settings: { hooks } });
  expect([notices(await ask('##go')), host.model.requests]).toEqual([[expect.stringContaining('not on Fridays')], []]);
});
