// The commands that look at threads and steer them, on the real Claude.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { backgroundShell, gate, reply, say, shell, subagent, tool, use } from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { askedIn, waitingIn } from '../support/thread.ts';
import { colourQuestion, json, onlyThread, piped, untilFile, withBashAllowed } from './support.ts';

test('threads are named by the start of their id, and an ambiguous start lists them', async () => {
  const host = await startHost();
  for (const title of ['a', 'b']) await host.thread({ id: `abc${title}0000-0000-4000-8000-000000000000`, title });
  const ambiguous = await host.cli(['rm', 'abc']);
  expect(ambiguous).toMatchObject({ code: 2, stderr: expect.stringMatching(/abca0000\S+ {2}a\n/) });
  expect((await host.cli(['rm', 'abca', 'fff'])).code).toBe(3);
  expect((await host.cli(['rm', ''])).code).toBe(2);

  await host.cli(['rename', 'abca', 'new', 'name']);
  await host.cli(['archive', 'ABCB']);
  expect((await host.cli(['ls'])).stdout).toMatch(
    /^Done\nabca0000 +new name +~\/project · claude · just now\n +idle\n$/,
  );
  expect((await json(host, ['ls', '--archived'])).threads.map(({ title }) => title)).toEqual(['b']);
  await host.cli(['archive', 'abcb', '--undo']);
  await host.cli(['rm', 'abca']);
  expect((await json(host, ['ls'])).threads.map(({ title }) => title)).toEqual(['b']);
});

test('ls says when there are more, --all lists every page, and `last` looks past pinned threads', async () => {
  const host = await startHost();
  const inner = path.join(host.cwd, '.git');
  const pinned = await host.thread();
  await pinned.call('updateThread', { pinned: true });
  for (let made = 1; made < 1010; made++)
    await host.client.call('createThread', made === 500 ? { cwd: host.cwd, title: 'Latest here' } : { cwd: inner });
  expect((await json(host, ['show'])).title).toBe('Latest here');
  expect((await host.cli(['ls', '--machine', 'nope'])).code).toBe(3);
  expect((await host.cli(['ls'])).stderr).toContain('--all');
  expect((await json(host, ['ls', '--here', '-n', '3'])).threads.filter(({ pinned }) => !pinned)).toHaveLength(3);
  expect((await json(host, ['ls', '--all'])).threads).toHaveLength(1010);
  const closed = piped(host, ['ls', '--all']);
  closed.child.stdout.destroy();
  expect(await closed.done).toMatchObject({ code: 0, stderr: '' });
});

test('waiting messages are edited, moved, withdrawn, held by stop, sent now and resumed', async () => {
  const host = await startHost({ go: [say('begun', gate())] });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.saying('begun');
  const ids = {};
  for (const text of ['a', 'b', 'c', 'd']) ids[text] = (await json(host, ['send', 'last', text])).id.slice(0, 8);
  await host.cli(['queue', 'edit', 'last', ids.a, 'a', 'again']);
  await host.cli(['queue', 'move', 'last', ids.c, '1']);
  const { stdout: undo } = await host.cli(['queue', 'withdraw', 'last', ids.b]);
  await host.cli(undo.match(/`afterturn (.*)`/)[1].split(' '));
  expect((await thread.load()).queue.map(({ text }) => text)).toEqual(['c', 'a again', 'b', 'd']);
  await host.cli(['queue', 'withdraw', 'last', ids.b]);
  expect((await host.cli(['rm', 'last'])).code).toBe(5);
  expect((await host.cli(['stop', 'last'])).stdout).toMatch(/Stopped the turn.\n3 messages paused.*\n.*queue resume/);
  expect(waitingIn(await thread.load())).toEqual(['c', 'a again', 'd'].map((text) => [text, 'held']));
  expect((await host.cli(['queue'])).stdout).toMatch(new RegExp(`2 +${ids.a} +held +a again`));

  await host.cli(['queue', 'send', 'last', ids.d]);
  await thread.ended(2);
  await host.cli(['queue', 'resume', 'last']);
  expect((await host.cli(['wait'])).code).toBe(0);
  expect((await thread.load()).turns.map(askedIn)).toEqual(['##go', 'd', 'c', 'a again']);
});

test('a denial carries its message, and a question takes numbers, labels and words', async () => {
  const questions = [colourQuestion, { ...colourQuestion, question: 'And then?', multiSelect: true }];
  const host = await startHost({ go: [use(shell('touch made')), use(tool('AskUserQuestion', { questions }))] });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.request();
  expect((await host.cli(['answer', 'last', 'yes'])).code).toBe(2);
  expect((await host.cli(['deny', '-m', 'ask me first'])).stdout).toBe('Denied: touch made\n');
  await thread.until(({ requests }) => requests[0]?.kind === 'question');
  expect((await host.cli(['show'])).stdout).toMatch(
    /Which colour\?[\s\S]*2\. Blue[\s\S]*afterturn answer .* ANSWER ANSWER/,
  );
  expect((await host.cli(['answer', 'last', '1'])).stderr).toContain('Give 2 answers');
  expect((await host.cli(['answer', 'last', 'pink, please', '2,red'])).code).toBe(0);
  const told = JSON.stringify((await host.model.requested('go', 3)).body);
  for (const words of ['ask me first', 'pink, please', 'Blue, Red']) expect(told).toContain(words);
  expect((await host.cli(['allow', 'last'])).code).toBe(3);
});

test("tasks lists a tree, and prints a shell's output and a subagent's transcript", async () => {
  const ticking = `echo first; ${untilFile('more')}; echo second; ${untilFile('never')}`;
  const host = await startHost(
    {
      go: [use(subagent('outer'), backgroundShell(ticking, 'ticker')), say('started')],
      outer: [use(subagent('inner', { run_in_background: false })), say('outer report')],
      inner: [reply(say('looking'), use(shell('echo deep'))), say('inner report')],
    },
    withBashAllowed,
  );
  await host.cli(['run', '##go', '--until', 'turn']);
  const thread = await onlyThread(host);
  const { tasks } = await thread.until((view) => view.tasks.filter(({ status }) => status === 'completed').length >= 2);
  const idOf = (title: string) => tasks.find((task) => task.title === title).id;
  expect((await host.cli(['tasks'])).stdout).toMatch(/completed .* outer agent\n.*completed .* └─ inner agent\n/);
  expect((await host.cli(['tasks', 'last', idOf('inner agent')])).stdout).toMatch(
    /looking[\s\S]*deep[\s\S]*inner report/,
  );
  expect((await host.cli(['export'])).stdout).toMatch(/### Task: `inner agent`[\s\S]*looking[\s\S]*deep/);

  const following = piped(host, ['tasks', 'last', idOf('ticker'), '-f']);
  await following.until('first\n');
  fs.writeFileSync(path.join(host.cwd, 'more'), '');
  await following.until('second\n');
  expect((await host.cli(['stop', 'last', idOf('ticker')])).stdout).toContain('Stopped "ticker"');
  const { code, stdout } = await following.done;
  expect([code, stdout.match(/first|second/g)]).toEqual([0, ['first', 'second']]);
});

test('stop --all returns once nothing runs', async () => {
  const host = await startHost({ go: [use(backgroundShell(untilFile('never'))), say('on', gate())] }, withBashAllowed);
  const run = piped(host, ['run', '##go']);
  await run.until(/^on/);
  expect(await json(host, ['stop', 'last', '--all'])).toMatchObject({ status: 'idle' });
  expect((await run.done).code).toBe(7);
});

test('the model changes in the middle of a thread, to one that models lists', async () => {
  const host = await startHost();
  await host.cli(['run', '##one']);
  expect((await host.cli(['models'])).stdout).toMatch(/^haiku [\s\S]*^acceptEdits /m);
  expect((await host.cli(['set', 'last', '--model', 'haiku', '--mode', 'acceptEdits'])).stdout).toMatch(/model +haiku/);
  await host.cli(['send', 'last', '-f', '##two']);
  expect((await host.model.requested('two')).body.model).toContain('haiku');
  expect((await json(host, ['set', 'last', '--reset', 'model'])).settings).toEqual({ mode: 'acceptEdits' });
});

test('export has every turn and unclipped output, and replaces no file unasked', async () => {
  const host = await startHost({ go: [use(shell("seq 1 5000; echo '```'")), say('counted')] }, withBashAllowed);
  const thread = await host.thread();
  const asked = ['##go', ...Array.from({ length: 32 }, (_, at) => `more ${at}`)];
  for (const text of asked) await thread.send(text);
  await thread.idle();
  expect((await host.cli(['export', '-o', 'thread.json'])).code).toBe(0);
  const { turns } = JSON.parse(fs.readFileSync(path.join(host.cwd, 'thread.json'), 'utf8'));
  expect(turns.map(askedIn)).toEqual(asked);
  expect(turns[0].items.find(({ kind }) => kind === 'tool').output).toMatch(/^1\n2\n[\s\S]*\n5000\n/);
  expect((await host.cli(['export'])).stdout).toMatch(/````\n1\n2\n[\s\S]*5000\n```\n````\n[\s\S]*## Turn 33/);
  expect((await host.cli(['export', '-o', 'thread.json'])).code).toBe(2);
});
