// What Claude's own process holds, and what comes back with its session.
import { expect, test } from 'vitest';
import { say, shell, tool, use } from '../../src/scripted/steps.ts';
import { outwait, take } from '../contract/release.ts';
import { bodyOf, released } from '../support/agent-checks.ts';
import { startHost } from '../support/host.ts';
import { inRepository, read, write } from '../workspace/repos.ts';

/** An MCP server whose only tool counts its calls. */
const COUNTER = `
let count = 0;
require('readline').createInterface({ input: process.stdin }).on('line', (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: () => ({ protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: 'counter', version: '1' } }),
    'tools/list': () => ({ tools: [{ name: 'count', inputSchema: { type: 'object' } }] }),
    'tools/call': () => ({ content: [{ type: 'text', text: 'call ' + ++count }] }),
  }[method]?.();
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: '2.0', id, result: result ?? {} }));
});`;

const lastOutput = (thread) => thread.view.turns.at(-1).items.findLast(({ kind }) => kind === 'tool').output;

test("the shell's folder, an MCP server's state and an unsaved rule keep the agent, and an unused server does not", async () => {
  const plays = {
    cd: [use(shell('cd sub')), say('done')],
    pwd: [use(shell('pwd')), say('done')],
    count: [use(tool('mcp__counter__count')), say('done')],
    look: [{ tools: [] }, say('done')],
  };
  const mcpServers = { counter: { command: process.execPath, args: ['-e', COUNTER] } };
  const host = await startHost(plays, inRepository({ 'sub/file': '' }));
  write(host.home, { '.claude/.claude.json': JSON.stringify({ mcpServers }), 'outside/file': 'text' });
  plays.look[0] = use(tool('Read', { file_path: `${host.home}/outside/file` }));
  const [moved, counting, granted, last] = await Promise.all([1, 2, 3, 4].map(() => host.thread()));
  await take(moved, '##cd');
  await take(counting, '##count');
  expect(await take(granted, '##look', 'allow_always')).toHaveLength(1);
  await take(last, '##pwd');
  await outwait(host, [moved, counting, granted], last);
  await take(moved, '##pwd');
  await take(counting, '##count');
  expect([lastOutput(moved), lastOutput(counting)]).toEqual([`${host.cwd}/sub`, 'call 2']);
  expect(await take(granted, '##look')).toEqual([]);
});

test('a released agent comes back when its thread is shown, with its mode, model and the files that it has read', async () => {
  const plays = { look: [say()], edit: [say()] };
  const host = await startHost(plays, inRepository({ file: 'old' }));
  const file_path = `${host.cwd}/file`;
  plays.look = [use(tool('Read', { file_path })), say('done')];
  plays.edit = [use(tool('Edit', { file_path, old_string: 'old', new_string: 'new' })), say('done')];
  const thread = await host.thread();
  await take(thread, '##look');
  await thread.call('updateThread', { model: 'haiku', mode: 'acceptEdits' });
  await thread.call('createTrigger', { url: true, text: 'Go on' });
  await released(host);

  thread.follower.setWatching(true);
  await expect.poll(async () => (await host.client.call('status')).liveAgents).toBe(1);
  await take(thread, '##edit');
  expect(JSON.parse(await bodyOf(host, 'edit')).model).toContain('haiku');
  expect([read(host.cwd, 'file'), thread.view.resolved.mode]).toEqual(['new', 'acceptEdits']);
});
