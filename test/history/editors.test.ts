// Sessions as editors and older versions of the agents wrote them.
import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { codexEnvironment } from '../support/codex.ts';
import { startHost } from '../support/host.ts';
import { piEnvironment } from '../support/pi.ts';
import { askedIn, outline } from '../support/thread.ts';
import { importAll, runOwn } from './rigs.ts';

const OPENED = '<ide_opened_file>The user opened the file /shop/cart.ts in the IDE.</ide_opened_file>';
const SELECTED = '<ide_selection>The user selected the lines 1 to 2:\nconst a = 1;\n</ide_selection>';
const REMINDER = '<system-reminder>\nThe todo list is empty.\n</system-reminder>';

const texts = (...parts: string[]) => parts.map((text) => ({ type: 'text', text }));
const user = (content, more = {}) => ({ type: 'user', message: { role: 'user', content }, ...more });
const agent = (content) => ({ type: 'assistant', message: { id: randomUUID(), role: 'assistant', content } });
const task = (id: string, prompt: string) => ({
  type: 'tool_use',
  id,
  name: 'Task',
  input: { description: id, prompt },
});
const result = (id: string, more = {}) => user([{ type: 'tool_result', tool_use_id: id, content: 'ok' }], more);

/** The pinned Claude cannot be made to write these forms. Each record follows the last one of the same `chain`. */
function writeSession(host, records, name?: string) {
  const [sessionId, last] = [randomUUID(), {}];
  const lines = records.map(({ chain = '', ...record }, at) => {
    const [parentUuid, uuid] = [last[chain] ?? null, randomUUID()];
    last[chain] = uuid;
    const timestamp = new Date(1e12 + at * 1000).toJSON();
    return JSON.stringify({
      parentUuid,
      isSidechain: chain !== '',
      cwd: host.cwd,
      sessionId,
      ...record,
      uuid,
      timestamp,
    });
  });
  const folder = path.join(host.home, '.claude/projects', host.cwd.replace(/[^a-z0-9]/gi, '-'));
  fs.mkdirSync(folder, { recursive: true });
  fs.writeFileSync(path.join(folder, `${name ?? sessionId}.jsonl`), `${lines.join('\n')}\n`);
}

async function imported(host, name: string) {
  const [{ threadId, skipped }] = await importAll(host, name);
  return { skipped, ...(await host.client.call('getThread', { threadId })) };
}

test("what an editor or Claude added to a message is not shown as the user's words", async () => {
  const host = await startHost();
  const quoting = 'Why is <system-reminder>x</system-reminder> in my log?';
  writeSession(host, [
    user(`${OPENED}\nFix the cart\n${REMINDER}`),
    agent(texts('One')),
    user(texts(REMINDER, SELECTED, 'Explain this')),
    user(texts(OPENED)),
    agent(texts('Two')),
    user(quoting),
    agent(texts('Three')),
  ]);
  const thread = await imported(host, 'claude');
  expect([thread.title, ...thread.turns.map(askedIn)]).toEqual([
    'Fix the cart',
    'Fix the cart',
    'Explain this',
    quoting,
  ]);
});

test('the subagents of older versions are tasks, and those that no call began are counted', async () => {
  const host = await startHost();
  const within = (chain: string, record) => ({ ...record, chain });
  writeSession(host, [
    user(`${OPENED}Survey it`),
    agent([task('first', 'Look left'), task('second', 'Look right')]),
    within('b', user('Look right')),
    within('a', user('Look left')),
    within('b', agent(texts('Right is clear'))),
    within('a', agent(texts('Left is clear'))),
    within('stray', user('Warmup')),
    result('first'),
    result('second'),
    agent([task('third', 'Look up')]),
    result('third', { toolUseResult: { agentId: 'ab12' } }),
    agent(texts('All clear')),
  ]);
  writeSession(host, [within('c', user('Look up')), within('c', agent(texts('Sky')))], 'agent-ab12');
  const thread = await imported(host, 'claude');
  expect([thread.title, outline(thread)]).toEqual(['Survey it', [['user', 'completed', 'Survey it', 'All clear']]]);
  expect(thread.tasks.map(({ title, status, summary }) => [title, status, summary])).toEqual([
    ['first', 'completed', 'Left is clear'],
    ['second', 'completed', 'Right is clear'],
    ['third', 'completed', 'Sky'],
  ]);
  expect(thread.skipped).toEqual({ 'of a subagent that no call began': 1 });
});

test("the context that Codex's editor extension puts first is not shown as the user's words", async () => {
  const host = await startHost({}, { setUp: codexEnvironment });
  const context = '# Context from my IDE setup:\n\n## Active file: cart.ts\n\n## Open tabs:\n- cart.ts: src/cart.ts';
  await runOwn(host, 'codex', `${context}\n\n## My request for Codex:\nFix the cart\n`);
  const thread = await imported(host, 'codex');
  expect([thread.title, ...thread.turns.map(askedIn)]).toEqual(['Fix the cart', 'Fix the cart']);
});

test("a file or a skill that Pi read into a message shows as the user's mention of it", async () => {
  const host = await startHost({}, { setUp: piEnvironment });
  const skill = path.join(host.home, '.pi/agent/skills/tidy/SKILL.md');
  fs.mkdirSync(path.dirname(skill), { recursive: true });
  fs.writeFileSync(skill, '---\nname: tidy\ndescription: Tidies\n---\nPut things away.\n');
  await runOwn(host, 'pi', '@README.md', false, ['Shorten it']);
  await runOwn(host, 'pi', '/skill:tidy the desk', true);
  const thread = await imported(host, 'pi');
  expect(thread.turns.map(askedIn)).toEqual([`Shorten it\n@${host.cwd}/README.md`, '/skill:tidy the desk']);
  expect(thread.title).toBe('Shorten it');
});
