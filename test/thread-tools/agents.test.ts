// A thread's MCP servers and skills, and the restart, on each real agent.

import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backgroundShell, gate, say, use } from '../../src/scripted/steps.ts';
import { gemini } from '../acp/rigs.ts';
import { commandTo, listOf } from '../remote/rig.ts';
import { startHost } from '../support/host.ts';
import { MCP_TOKEN, mcpCalls, mcpThatNeedsSignIn } from '../support/mcp-sign-in.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { outline, waitingIn } from '../support/thread.ts';
import { attach } from '../terminal/viewer.ts';
import { addSkill, approve, RIGS, refusing, SECRET, shop } from './rigs.ts';

test.for(Object.keys(RIGS))(
  '%s lists, reconnects and signs in to its servers, and restarts with changes',
  async (agent) => {
    const [tickets, wiki] = [{ url: await mcpThatNeedsSignIn() }, { url: await mcpThatNeedsSignIn() }];
    const held = gate();
    const serversIn = (home: string) => ({ shop: shop(home), late: shop(path.join(home, 'up')), tickets, wiki });
    const host = await startHost(
      { first: [say('The password is tulip.')], go: [say('one ', held, 'two')], last: [say('Yes.')] },
      {
        setUp(place) {
          addSkill(place.home, agent, 'rose');
          return RIGS[agent].configure(place, serversIn(place.home));
        },
      },
    );
    const thread = await host.thread({ agent });
    const answers = [];
    async function tools() {
      answers.push(await thread.call('getThreadTools'));
      return answers.at(-1);
    }
    const states = async () => Object.fromEntries((await tools()).servers.map(({ name, state }) => [name, state]));
    const hasStates = (expected) => expect.poll(states, { timeout: PATIENCE_MS, interval: 300 }).toEqual(expected);

    // No agent runs yet, so the call starts it.
    await hasStates({ shop: 'connected', late: 'failed', tickets: 'needs_sign_in', wiki: 'needs_sign_in' });
    expect(answers.at(-1).servers[0]).toMatchObject({ name: 'late', error: expect.stringMatching(/\w/) });
    expect(answers.at(-1).skills).toContainEqual(
      expect.objectContaining({ name: 'rose', description: 'Plants a rose' }),
    );
    await expect(thread.call('reconnectMcpServer', { server: 'nope' })).rejects.toMatchObject({ code: 'not_found' });
    expect((await thread.call('reconnectMcpServer', { server: 'late' })).servers[0].state).toBe('failed');
    await thread.send('##first');
    await thread.ended(1);

    await thread.send('##go');
    await thread.saying('one');
    fs.writeFileSync(path.join(host.home, 'up'), '');
    expect((await thread.call('reconnectMcpServer', { server: 'late' })).servers[0].state).toBe('connected');
    held.open();
    await thread.ended(2);

    // A browser on this machine follows the redirect. A phone cannot, so its user pastes the address.
    const local = await thread.call('startMcpSignIn', { server: 'tickets' });
    const redirectUrl = await approve(local.url);
    if (local.needsRedirectUrl) await thread.call('finishMcpSignIn', { server: 'tickets', redirectUrl });
    else await fetch(redirectUrl);
    await hasStates({ shop: 'connected', late: 'connected', tickets: 'connected', wiki: 'needs_sign_in' });
    const { url } = await thread.call('startMcpSignIn', { server: 'wiki' });
    const finish = (pasted: string) => thread.call('finishMcpSignIn', { server: 'wiki', redirectUrl: pasted });
    await expect(finish(redirectUrl)).rejects.toMatchObject({ code: 'invalid_input' });
    await finish(await approve(url));
    await hasStates({ shop: 'connected', late: 'connected', tickets: 'connected', wiki: 'connected' });

    // Another thread keeps a shared process alive.
    await (await host.thread({ agent })).call('getThreadTools');
    addSkill(host.home, agent, 'lily');
    RIGS[agent].configure({ home: host.home, modelUrl: host.model.url }, { added: shop(host.home) });
    await thread.call('restartAgent');
    await hasStates({ added: 'connected' });
    expect(answers.at(-1).skills.map(({ name }) => name)).toContain('lily');
    await thread.send('##last');
    await thread.ended(3);
    const sent = JSON.stringify((await host.model.requested('last')).body);
    expect(sent).toContain('The password is tulip.');
    expect(sent).not.toMatch(/<earlier-conversation>|\/mcp (login|reconnect)/);
    expect(outline(thread.view).map(([, status, , said]) => [status, said])).toEqual([
      ['completed', 'The password is tulip.'],
      ['completed', 'one two'],
      ['completed', 'Yes.'],
    ]);
    expect(thread.view.requests).toEqual([]);
    expect(JSON.stringify([answers, thread.view])).not.toMatch(new RegExp(`${SECRET}|${MCP_TOKEN}`));
  },
);

test.for([
  ['codex', {}, /did not start/],
  ['codex', { required: true }, /refused \(hidden\)/],
  ['pi', {}, /db: failed/],
] as const)("%s keeps a failing server's secret out of the thread and the log: %j", async ([agent, more, told]) => {
  const held = gate();
  const servers = { db: { ...refusing, ...more } };
  const host = await startHost(
    { go: [say(held, 'Done.')] },
    { setUp: (place) => RIGS[agent].configure(place, servers) },
  );
  const thread = await host.thread({ agent });
  const shows = (text: RegExp) => expect.poll(() => JSON.stringify(thread.view)).toMatch(text);
  // A notice that comes after the turn would wait for the next one.
  await thread.send('##go');
  await shows(told);
  held.open();
  if (agent === 'pi') {
    await thread.send('/mcp');
    await shows(/refused \(hidden\)/);
    await thread.send('/mcp reconnect db');
    await shows(/failed to connect/);
  }
  expect(JSON.stringify(thread.view) + host.log()).not.toContain(SECRET);
  if (!('required' in more))
    expect((await thread.call('getThreadTools')).servers[0].error).toContain('refused (hidden)');
});

test('a restart ends only what was shown, holds waiting messages, and needs the trust of the folder', async () => {
  const host = await startHost({
    first: [use(backgroundShell('sleep 600')), say('Started.')],
    go: [say('one ', gate(), 'two')],
  });
  const thread = await host.thread({ mode: 'acceptEdits' });
  await thread.send('##first');
  await thread.ended(1);
  const { endings: shown } = await thread.call('previewStop', { scope: 'agent' });
  expect(shown).toMatchObject([{ kind: 'task' }]);
  await thread.send('##go');
  await thread.saying('one');
  await thread.send('later');
  await expect(thread.call('restartAgent', { shown })).rejects.toMatchObject({ code: 'session_busy' });
  const refused = await host.cli(['restart', thread.id]);
  expect(refused.stderr).toMatch(/The running turn\n\s+Task .*\n.*--stop/);

  const mcpServers = { shop: shop(host.home) };
  fs.writeFileSync(path.join(host.cwd, '.mcp.json'), JSON.stringify({ mcpServers }));
  for (const command of [['restart', '--stop'], ['tools']])
    expect((await host.cli([...command, thread.id])).stderr).toContain('afterturn trust');
  expect((await thread.load()).status).toBe('running');

  const { stdout } = await host.cli(['restart', thread.id, '--stop', '--trust']);
  expect(stdout).toMatch(/^Restarted the agent\.\nThis has ended:[\s\S]*1 message paused/);
  const after = await thread.load();
  expect([after.turns.at(-1).status, after.tasks[0].status]).toEqual(['cancelled', 'stopped']);
  expect(waitingIn(after)).toEqual([['later', 'held']]);
  expect((await host.cli(['tools', 'reconnect', thread.id, 'shop'])).stdout).toBe('shop: connected\n');
  expect((await host.cli(['tools', thread.id])).stdout).toMatch(/shop +connected +1 tool\n\nNo skills\./);

  await thread.call('updateThread', { archived: true });
  await expect(thread.call('getThreadTools')).rejects.toMatchObject({ code: 'unsupported' });
});

test('agreeing to end one turn does not end the next', async () => {
  const held = gate();
  const host = await startHost({ first: [say('one ', held, 'two')], next: [say('three ', gate())] });
  const thread = await host.thread();
  await thread.send('##first');
  await thread.saying('one');
  await thread.send('##next');
  const { endings: shown } = await thread.call('previewStop', { scope: 'agent' });
  held.open();
  await thread.saying('three');
  await expect(thread.call('restartAgent', { shown })).rejects.toMatchObject({ code: 'session_busy' });
  expect((await thread.load()).status).toBe('running');
});

test('an ACP agent says that it cannot list its tools, and restarts with its context', async () => {
  const host = await startHost({ first: [say('The password is tulip.')], last: [say('Yes.')] }, gemini);
  const thread = await host.thread({ agent: gemini.agent });
  await thread.send('##first');
  await thread.ended(1);
  expect(await thread.call('getThreadTools')).toEqual({ problems: [] });
  expect((await host.cli(['tools', thread.id])).stdout).toContain('This agent does not report its MCP servers.');
  await expect(thread.call('startMcpSignIn', { server: 'any' })).rejects.toMatchObject({ code: 'unsupported' });
  await thread.call('restartAgent');
  await thread.send('##last');
  expect(JSON.stringify((await host.model.requested('last')).body)).toContain('The password is tulip.');
});

test.for(['codex', 'pi'])(
  '%s keeps an open sign-in through a Stop, and has the server in its next turn',
  async (agent) => {
    const tickets = { url: await mcpThatNeedsSignIn() };
    const host = await startHost(
      { go: [say('one ', gate())], next: [say('Yes.')] },
      { setUp: (place) => RIGS[agent].configure(place, { tickets }) },
    );
    const thread = await host.thread({ agent });
    await thread.call('startMcpSignIn', { server: 'tickets' });
    const { url } = await thread.call('startMcpSignIn', { server: 'tickets' });
    await thread.send('##go');
    await thread.saying('one');
    await thread.call('stop');
    await thread.ended(1);
    await fetch(await approve(url));
    // The agent fetches its token after it has answered the browser, and nothing announces that.
    async function nextTurn() {
      const count = thread.view.turns.length;
      await thread.send('##next');
      await thread.ended(count + 1);
      return mcpCalls.get(tickets.url);
    }
    await expect.poll(nextTurn, { timeout: PATIENCE_MS }).toContain('tools/list');
    expect(thread.view.requests).toEqual([]);
  },
);

test("a restart picks up the profile's environment, also on another machine, and says why an agent does not start", async () => {
  const far = await startHost({ first: [say('One.')], next: [say('Two.')] });
  const near = await startHost();
  await near.client.call('addMachine', { name: 'far', ...commandTo(far) });
  const thread = await far.thread();
  await thread.send('##first');
  await thread.ended(1);
  const [call, machine, threadId] = [near.client.call.bind(near.client), 'far', thread.id];
  await listOf(near).thread(threadId);
  const change = (key: string, value: unknown) =>
    call('changeConfig', { machine, changes: [{ path: ['agents', 'claude', key], value }] });

  await change('env', { ANTHROPIC_MODEL: 'claude-haiku-4-5' });
  await call('restartAgent', { threadId });
  expect(await call('getThreadTools', { threadId })).toEqual({ servers: [], skills: [], problems: [] });
  await thread.send('##next');
  expect((await far.model.requested('next')).body.model).toContain('haiku');
  await thread.ended(2);

  const { name: agent, folder } = await call('addAccount', { machine, agent: 'claude', label: 'b' });
  expect(folder).toBe(path.join(far.home, '.claude-b'));
  await (await attach(near, { machine, agent, action: 'sign-in' }, { cols: 400, rows: 24 })).shows('auth login');

  await change('command', '/no/such/claude');
  await expect(call('restartAgent', { threadId })).rejects.toThrow('/no/such/claude is not a program');
});
