// Real agents behind odd gateways and hooks, and in folders with odd names.
import { once } from 'node:events';
import fs from 'node:fs';
import { createServer } from 'node:http';
import path from 'node:path';
import { text as textOf } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { Thread } from '../../src/protocol/records.ts';
import { say, shell, tool, use } from '../../src/scripted/steps.ts';
import { claudeAcp, gemini, opencodeAcp, writeFile } from '../acp/rigs.ts';
import { importAll, RIGS, runOwn } from '../history/rigs.ts';
import { codexEnvironment, inBackground, sandboxed } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { opencodeEnvironment } from '../support/opencode.ts';
import { piEnvironment } from '../support/pi.ts';
import { outline } from '../support/thread.ts';

/** Claude, with each answer of the model rewritten on its way. */
async function behindGateway(rewrite: (answer: string) => string) {
  let target = '';
  const gateway = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await textOf(request) : undefined;
    const answer = await fetch(target + request.url, { method: request.method, body });
    response.writeHead(answer.status, { 'content-type': answer.headers.get('content-type') });
    response.end(rewrite(await answer.text()));
  });
  await once(gateway.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void gateway.close().closeAllConnections());
  return startHost(
    {},
    {
      setUp({ modelUrl }) {
        target = modelUrl;
        return { ANTHROPIC_BASE_URL: `http://127.0.0.1:${gateway.address().port}` };
      },
    },
  );
}

test('replies with no id show, and their tokens count', async () => {
  const host = await behindGateway((answer) => answer.replace(/"id":"msg_\w+"/, '"id":null'));
  const thread = await host.thread();
  await thread.send('##one');
  await thread.send('##two');
  const view = await thread.ended(2);
  expect(outline(view)).toEqual([
    ['user', 'completed', '##one', 'one-0'],
    ['user', 'completed', '##two', 'two-0'],
  ]);
  expect(view.turns.map(({ usage }) => usage.inputTokens)).toEqual([1000, 1000]);
  expect(host.log()).not.toContain('skipped');
});

test('token counts that come as strings are numbers or unknown', async () => {
  const asStrings = (answer: string) => answer.replace(/(_tokens":)(\d+)/g, '$1"$2"');
  const host = await behindGateway(asStrings);
  const thread = await host.thread();
  await thread.send('##go');
  const view = await thread.ended(1);
  expect(outline(view)).toEqual([['user', 'completed', '##go', 'go-0']]);
  expect(view.turns[0].usage?.inputTokens).toBeOneOf([undefined, 1000]);
  expect(view.context?.usedTokens).toBeOneOf([undefined, 1050]);
  expect((await host.client.call('getUsage', {})).total.inputTokens).toBeOneOf([0, 1000]);
});

test('a stored session with odd ids, times and counts is imported', async () => {
  const host = await startHost({ go: [use(tool('bash', { command: 'true' })), say('done')] }, RIGS.pi);
  await runOwn(host, 'pi', '##go');
  const [{ id: file }] = (await host.client.call('listSessions', { agent: 'pi' })).sessions;
  const spoiled = fs
    .readFileSync(file, 'utf8')
    .replace(/"(id|parentId)":"(\w{8})"/g, '"$1":"\\u0000$2"')
    .replace(/"timestamp":\d+/g, '"timestamp":1e300')
    .replace(/"timestamp":"[^"]+"(?=,"message":{"role":"assistant")/g, '"timestamp":"+200000-01-01T00:00:00Z"')
    .replace(/"input":(\d+)(?=,)/g, '"input":"$1"');
  fs.writeFileSync(file, spoiled);
  const [{ threadId }] = await importAll(host, 'pi');
  const thread = Thread.parse(await host.client.call('getThread', { threadId }));
  expect(outline(thread)).toEqual([['user', 'completed', '##go', 'done']]);
  expect([thread.turns[0].usage, thread.updatedAt <= Date.now()]).toEqual([undefined, true]);
});

test('Codex is woken by a command whose output is cut among emoji', async () => {
  const command = `until [ -e proceed ]; do sleep 0.05; done; printf '🎉%.0s' $(seq 4100); echo`;
  const host = await startHost({ go: [use(inBackground(command)), say('started')] }, { setUp: codexEnvironment });
  const thread = await host.thread({ agent: 'codex' });
  await thread.send('##go');
  await thread.ended(1);
  fs.writeFileSync(path.join(host.cwd, 'proceed'), '');
  expect(outline(await thread.ended(2))[1]).toEqual(['agent', 'completed', '', 'wake-0']);
  const told = JSON.stringify((await host.model.requested('wake')).body);
  expect(told).toContain('🎉🎉');
  expect(told).not.toContain('\ufffd');
});

const hookThat = (event: string, command = 'echo No secrets >&2; exit 2') => ({
  hooks: { [event]: [{ hooks: [{ type: 'command', command }] }] },
});
const claudeHook = (command?: string) => ({ '.claude/settings.json': hookThat('UserPromptSubmit', command) });
const piHook = {
  '.pi/agent/extensions/block.js': `export default (pi) => pi.on('input', (_, { ui }) => {
    ui.notify('No secrets', 'warning');
    return { action: 'handled' };
  });`,
};
const CLAUDE = { agent: 'claude' };
const OPENCODE = { agent: 'opencode', setUp: opencodeEnvironment };
const PI = { agent: 'pi', setUp: piEnvironment };

test.each([
  ['Claude', CLAUDE, claudeHook(), '##go', 'No secrets'],
  ['Claude, by JSON', CLAUDE, claudeHook(`echo '{"continue":false,"stopReason":"No secrets"}'`), '##go', 'No secrets'],
  ['Claude, for a skill', CLAUDE, { ...claudeHook(), '.claude/commands/tidy.md': '##go' }, '/tidy', 'No secrets'],
  ['ACP 1', claudeAcp(1), claudeHook(), '##go', 'No secrets'],
  ['ACP 2', claudeAcp(2), claudeHook(), '##go', 'No secrets'],
  // It does not pass on what the hook said.
  ['Gemini', gemini, { '.gemini/settings.json': hookThat('BeforeAgent') }, '##go', 'hooks'],
  ['Pi', PI, piHook, '##go', 'No secrets'],
  ['Pi, for a template', PI, { ...piHook, '.pi/agent/prompts/tidy.md': '##go' }, '/tidy', 'No secrets'],
])('a prompt that a hook blocks makes `run` fail with the reason: %s', async (_, rig, files, prompt, reason) => {
  const host = await startHost({}, rig);
  for (const [name, content] of Object.entries(files)) {
    const file = path.join(host.home, name);
    writeFile(file, fs.existsSync(file) ? { ...JSON.parse(fs.readFileSync(file, 'utf8')), ...content } : content);
  }
  const { code, stderr } = await host.cli(['run', '--agent', rig.agent, prompt]);
  expect([code, host.model.count('go')]).toEqual([1, 0]);
  expect(stderr.slice(stderr.indexOf('The turn failed.'))).toContain(reason);
});

test('a local slash command is a success', async () => {
  const host = await startHost();
  for (const command of ['/context', '/clear']) expect((await host.cli(['run', command])).code).toBe(0);
});

const WRITE = 'pwd > where.txt';
const ODD_NAME = `My%20App #1 ü'$x&y+?[a]`;

test.each([
  ['Claude', CLAUDE, shell(WRITE)],
  [
    'Codex',
    { agent: 'codex', setUp: (place) => codexEnvironment(place, { sandbox_mode: 'workspace-write' }) },
    sandboxed(WRITE),
  ],
  ['OpenCode', OPENCODE, tool('bash', { command: WRITE, description: 'Where' })],
  ['Pi', PI, tool('bash', { command: WRITE })],
  ['Gemini', gemini, gemini.command(WRITE)],
])('%s works in exactly its folder, whatever that is called, also when it resumes', async (_, rig, write) => {
  const host = await startHost({ go: [use(write), say('done')] }, rig);
  const [cwd, lookalike] = [ODD_NAME, decodeURIComponent(ODD_NAME)].map((name) => path.join(host.home, name));
  for (const folder of [cwd, lookalike]) fs.mkdirSync(path.join(folder, '.git'), { recursive: true });
  const thread = await host.thread({ agent: rig.agent, cwd });
  for (const count of [1, 2]) {
    await thread.send('##go');
    const [request] = (await thread.until(({ requests, status }) => requests.length || status === 'idle')).requests;
    if (request) await thread.call('answerRequest', { requestId: request.id, decision: 'allow' });
    const view = await thread.idle();
    expect(outline(view)[count - 1]).toEqual(['user', 'completed', '##go', 'done']);
    expect(fs.readFileSync(path.join(cwd, 'where.txt'), 'utf8')).toBe(`${cwd}\n`);
    fs.rmSync(path.join(cwd, 'where.txt'));
    await thread.call('stop', { scope: 'all' });
  }
  // A session that was lost would have been handed over as text.
  expect(JSON.stringify(host.model.requests.findLast(({ index }) => index === 0).body)).toContain('toolu_');
  expect(fs.readdirSync(lookalike)).toEqual(['.git']);
});

test('OpenCode over ACP is not let into a folder that it would take for another', async () => {
  const host = await startHost({}, opencodeAcp());
  const cwd = path.join(host.home, ODD_NAME);
  fs.mkdirSync(cwd);
  const thread = await host.thread({ agent: 'mine', cwd });
  await thread.send('##go');
  expect((await thread.idle()).queue[0].heldReason).toContain(`takes the folder ${cwd} for`);
});
