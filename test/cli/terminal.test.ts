// What a person sees and can do on a real pseudo-terminal, with the real Claude.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import * as step from '../../src/scripted/steps.ts';
import { startHost } from '../support/host.ts';
import { withShop } from '../support/shop.ts';
import { outline } from '../support/thread.ts';
import { colourQuestion, KEY, occurrences, onlyThread, onTerminal, untilFile, withBashAllowed } from './support.ts';

const { backgroundShell, fail, gate, numbered, say, shell, subagent, tool, use } = step;
const touching = { go: [use(shell('touch made')), say('all done')] };

test('the status says what run waits for, the continuation says what woke it, and no status row is left', async () => {
  const build = backgroundShell(`echo compiling; ${untilFile('built')}`, 'the build');
  const host = await startHost({ go: [use(build), say('started')], wake: [say('green')] }, withBashAllowed);
  const run = onTerminal(host, ['run', '##go']);
  await run.until(/the build .* compiling\n. Waiting for 1 background task/);
  fs.writeFileSync(path.join(host.cwd, 'built'), '');
  const { code, text, raw } = await run.done;
  expect(code).toBe(0);
  expect(text).toMatch(
    /started[\s\S]*Shell completed the build[\s\S]*Continued by itself: "the build" finished[\s\S]*green/,
  );
  expect(text).not.toMatch(/Waiting|Working|Ctrl-C/);
  expect(raw).toContain('\x1b[35m');
});

test('a long reply on a small terminal shows each word once, and NO_COLOR leaves it plain', async () => {
  const words = numbered('語word', 600);
  const host = await startHost({ go: [say(step.paced(words, 2))] });
  const { text, raw } = await onTerminal(host, ['run', '##go'], { cols: 30, rows: 8, env: { NO_COLOR: '1' } }).done;
  expect(text.match(/語word-\d+/g)).toEqual(words.map((word) => word.trim()));
  expect(raw.split('\x1b').filter((sequence) => /^\[[\d;]*m/.test(sequence))).toEqual([]);
});

test('an edit is asked for with its diff, and keys pressed beforehand do not answer it', async () => {
  const held = gate();
  const write = () =>
    step.reply(say('about to', held), use(tool('Write', { file_path: `${host.cwd}/new.txt`, content: 'hello\n' })));
  const host = await startHost({ go: [write, say('all done')] });
  const run = onTerminal(host, ['run', '##go']);
  await run.until('about to');
  run.press(KEY.enter, '1');
  held.open();
  await run.until(/\+hello[\s\S]*❯ 1\. Allow once/);
  expect(fs.existsSync(path.join(host.cwd, 'new.txt'))).toBe(false);
  run.press(KEY.enter);
  const { code, text } = await run.done;
  expect([code, fs.readFileSync(path.join(host.cwd, 'new.txt'), 'utf8')]).toEqual([0, 'hello\n']);
  expect(text).toMatch(/Allowed\n[\s\S]*Write .*new\.txt +\+1 -0/);
  expect(occurrences(text, '+hello')).toBe(1);
});

test('an approval is denied with a message, also when the prompt was piped in and the text piped out', async () => {
  const host = await startHost(touching);
  const run = onTerminal(host, ['run'], { shell: `echo '##go' | "$@" > reply.txt` });
  const [, number] = (await run.until('what to do instead')).match(/(\d)\. Deny, and/);
  run.press(number);
  await run.until('What should the agent do?');
  run.press('use mkdirr', '\x7f', KEY.enter);
  expect((await run.done).text).toContain('Denied: use mkdir\n');
  expect(JSON.stringify((await host.model.requested('go', 2)).body)).toContain('use mkdir');
  expect(fs.readFileSync(path.join(host.cwd, 'reply.txt'), 'utf8')).toBe('all done\n');
});

test("output goes on above a subagent's question, which goes away when another client answers", async () => {
  const held = gate();
  const host = await startHost({ go: [use(subagent('child')), say(held, 'meanwhile')], child: touching.go });
  const run = onTerminal(host, ['run', '##go']);
  await run.until(/from subagent "child agent"[\s\S]*Allow once/);
  held.open();
  await run.until(/meanwhile[\s\S]*Allow once/);
  await host.cli(['allow']);
  const { code, text } = await run.done;
  expect(code).toBe(0);
  expect(text).toContain('Allowed from another client');
  expect(text).not.toContain('Allow once');
});

test('questions are answered with one choice, several, and words; a form offers its defaults', async () => {
  const questions = [colourQuestion, { ...colourQuestion, question: 'And then?', multiSelect: true }];
  const go = [use(tool('AskUserQuestion', { questions })), use(tool('mcp__shop__order'))];
  const host = await startHost({ go }, { setUp: withShop });
  const run = onTerminal(host, ['run', '##go']);
  await run.until('❯ 1. Red');
  run.press(KEY.down, KEY.enter);
  await run.until('1. [ ] Red');
  run.press(' ', '3', KEY.enter);
  await run.until('Esc goes back');
  run.press('teal', KEY.enter);
  await run.until('❯ 2. Something else');
  run.press(KEY.enter);
  await run.until('❯ 3▏');
  run.press('0', KEY.enter);
  await run.until('❯ 2. No');
  run.press(KEY.enter);
  expect((await run.done).text).toContain('Answered: Blue; Red, teal');
  expect(JSON.stringify((await host.model.requested('go', 2)).body)).toContain('Red, teal');
  expect((await host.model.requested('go', 3)).results[0].text).toContain('{"cups":30,"milk":false}');
});

test('a plan is approved into the chosen mode', async () => {
  const writePlan = ({ text }) =>
    use(tool('Write', { file_path: text.match(/\/\S+\/plans\/\S+\.md/)[0], content: '1. Do it' }));
  const host = await startHost({ go: [writePlan, use(tool('ExitPlanMode')), say('doing')] });
  const run = onTerminal(host, ['run', '##go', '--mode', 'plan']);
  await run.until(/│ 1\. Do it[\s\S]*❯ 1\. Approve/);
  const thread = await onlyThread(host);
  const { modes } = await thread.request();
  run.press('2');
  expect(occurrences((await run.done).text, '│ 1. Do it')).toBe(1);
  expect((await thread.load()).settings.mode).toBe(modes[1].id);
});

test('an untrusted folder is asked about, with no as the default', async () => {
  const host = await startHost();
  fs.writeFileSync(path.join(host.cwd, '.mcp.json'), JSON.stringify({ mcpServers: { local: { command: 'true' } } }));
  for (const [key, code] of [
    [KEY.enter, 4],
    ['2', 0],
  ]) {
    const run = onTerminal(host, ['run', '##go']);
    await run.until(/\.mcp\.json[\s\S]*Trust it and continue/);
    run.press(key);
    expect((await run.done).code).toBe(code);
  }
  expect(host.model.count('go')).toBe(1);
});

test('Ctrl-D leaves the turn running; in watch, Ctrl-C stops it and then leaves', async () => {
  const host = await startHost({ go: [say('begun', gate())] });
  const run = onTerminal(host, ['run', '##go']);
  await run.until(/begun[\s\S]*Ctrl-D leaves/);
  run.press(KEY.ctrlD);
  expect(await run.done).toMatchObject({
    code: 130,
    text: expect.stringMatching(/begun[\s\S]*Still running: the turn/),
  });

  const watch = onTerminal(host, ['watch']);
  await watch.until(/❯ ##go[\s\S]*begun[\s\S]*Ctrl-C stops/);
  watch.press(KEY.ctrlC);
  await watch.until(/Turn stopped[\s\S]*Idle · Ctrl-C leaves/);
  watch.press(KEY.ctrlC);
  expect((await watch.done).code).toBe(0);
  expect(outline((await onlyThread(host)).view)).toEqual([['user', 'cancelled', '##go', 'begun']]);
});

test('Ctrl-C at a question stops the turn, and gives the terminal back as it was', async () => {
  const host = await startHost(touching);
  const run = onTerminal(host, ['run', '##go'], { shell: '"$@"; echo "exit $?"; stty -a' });
  await run.until('Allow once');
  run.press(KEY.ctrlC);
  const { text } = await run.done;
  expect(text).toMatch(/You stopped the turn[\s\S]*exit 130[\s\S]*\sicanon\s[\s\S]*\secho\s/);
  expect(text).not.toContain('Allow once');
});

test('Ctrl-C on a message that still waits withdraws it, and spares the running turn', async () => {
  const host = await startHost({ go: [say('begun', gate())] });
  const thread = await host.thread();
  await thread.send('##go');
  await thread.saying('begun');
  const send = onTerminal(host, ['send', 'last', '-f', 'later']);
  await send.until('1 queued');
  send.press(KEY.ctrlC);
  expect((await send.done).code).toBe(130);
  expect(await thread.load()).toMatchObject({ status: 'running', queue: [] });
});

test('a job in the background is not suspended, and says how to answer', async () => {
  const host = await startHost(touching);
  const run = onTerminal(host, ['run', '##go'], { shell: 'set -m; "$@" & wait $!' });
  await run.until('afterturn allow');
  await host.cli(['allow']);
  expect(await run.done).toMatchObject({ code: 0, text: expect.stringContaining('all done') });
});

test('retries and a missing daemon show in the status', async () => {
  const host = await startHost({ go: [fail(529, 'Overloaded')] });
  const run = onTerminal(host, ['run', '##go']);
  await run.until(/Retrying.*attempt \d/);
  await host.kill();
  await run.until('Waiting for the daemon to come back');
  run.press(KEY.ctrlC);
  expect((await run.done).code).toBe(130);
});

test('the demo says that it is scripted, and runs to its end with one key', async () => {
  const host = await startHost();
  const demo = onTerminal(host, ['demo']);
  await demo.until(/Scripted demo[\s\S]*Allow once/);
  demo.press(KEY.enter);
  const { code, text } = await demo.done;
  expect(code).toBe(0);
  expect(text).toMatch(
    /Continued by itself[\s\S]*The check caught[\s\S]*http:[\s\S]*Merged[\s\S]*That was the scripted demo/,
  );
});
