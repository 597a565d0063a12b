// `run`, `send`, `watch` and `wait` off a terminal, on the real Claude.
import { execFile } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { backgroundShell, fail, gate, numbered, reply, say, shell, use } from '../../src/scripted/steps.ts';
import { BIN, startHost } from '../support/host.ts';
import { outline, waitingIn } from '../support/thread.ts';
import { json, occurrences, onlyThread, piped, untilFile, withBashAllowed } from './support.ts';

const building = { go: [use(backgroundShell(untilFile('built'), 'the build')), say('started')], wake: [say('green')] };

test("run starts a daemon, prints only the agent's text on stdout, and stays for the continuation", async () => {
  const host = await startHost(building, { ...withBashAllowed, start: false });
  const run = piped(host, ['run', '##go']);
  await run.until('Waiting for 1 background task: the build');
  fs.writeFileSync(path.join(host.cwd, 'built'), '');
  const { code, stdout, stderr } = await run.done;
  expect([code, stdout]).toEqual([0, 'started\n\ngreen\n']);
  expect(stderr).toMatch(
    /Started shell the build[\s\S]*Shell completed the build[\s\S]*Continued by itself: .*built.* finished/,
  );
  expect(stderr).not.toContain('\x1b');
});

test('run can return at the end of the turn or after a time, and leaves the task running', async () => {
  const host = await startHost(building, withBashAllowed);
  const first = await host.cli(['run', '##go', '--until', 'turn']);
  expect(first).toMatchObject({
    code: 0,
    stdout: 'started\n',
    stderr: expect.stringContaining('Still running: "the build"'),
  });
  expect((await host.cli(['wait', '--timeout', '200ms'])).code).toBe(124);
  expect((await onlyThread(host)).view.status).toBe('background');

  const waiting = piped(host, ['wait']);
  await waiting.until('Waiting for 1 background task');
  fs.writeFileSync(path.join(host.cwd, 'built'), '');
  expect(await waiting.done).toMatchObject({ code: 0, stdout: '' });
  expect((await host.cli(['show'])).stdout).toMatch(
    /##go[\s\S]*started[\s\S]*Shell completed[\s\S]*Continued[\s\S]*green/,
  );
});

test('the output of a slow command in a pipeline is waited for', async () => {
  const host = await startHost();
  const line = `{ until grep -qs Waiting said; do sleep 0.1; done; echo late; } | "$@" 2>said`;
  const options = { cwd: host.cwd, env: host.env };
  await promisify(execFile)('sh', ['-c', line, 'sh', process.execPath, BIN, 'run', '##slow'], options);
  expect((await host.model.requested('slow')).text).toContain('##slow\n\nlate');
});

test('the prompt can come on stdin, alone or after the words, and a silent stdin does not hang', async () => {
  const host = await startHost();
  await host.cli(['run'], { input: '##alone\n' });
  await host.cli(['run', '##both', 'words'], { input: 'piped\n' });
  const silent = await piped(host, ['run', '##silent'], 'pipe').done;
  expect((await host.model.requested('alone')).text).toContain('##alone');
  expect((await host.model.requested('both')).text).toContain('##both words\n\npiped');
  expect(silent).toMatchObject({
    code: 0,
    stdout: 'silent-0\n',
    stderr: expect.stringContaining('Nothing came on stdin'),
  });
});

test('bad input is refused with its cause, and leaves no thread', async () => {
  const host = await startHost();
  const cases = [
    [['run'], 'The message is empty'],
    [['run', 'hi', '-C', 'nowhere'], 'nowhere'],
    [['run', 'hi', '--agent', 'nobody'], 'no agent "nobody"'],
    [['run', 'hi', '--mode', 'wild'], 'no mode "wild"'],
    [['run', 'hi', '--attach', 'absent.png'], 'Cannot attach absent.png'],
    [['run', 'hi', '--timeout', 'soon'], 'Give a time'],
    [['run', '-'], '1,000,000 characters', 'x'.repeat(2_000_000)],
  ];
  for (const [args, cause, input] of cases) {
    expect(await host.cli(args, { input })).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  }
  expect((await json(host, ['ls'])).threads).toEqual([]);
});

test('an attached image reaches the model', async () => {
  const host = await startHost();
  const pixel = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg==';
  fs.writeFileSync(path.join(host.cwd, 'dot.png'), Buffer.from(pixel, 'base64'));
  expect((await host.cli(['run', '##look', '--attach', 'dot.png'])).code).toBe(0);
  expect(JSON.stringify((await host.model.requested('look')).body)).toContain('"media_type":"image/png"');
});

test('escape sequences are stripped, also when they are split over deltas', async () => {
  const held = gate();
  const host = await startHost({ go: [say('one\x1b]52;c;', held, 'aGk=\x07 two\x1b[', '2J\r three')] });
  const run = piped(host, ['run', '##go\x1b[31m']);
  await run.until('one');
  held.open();
  expect((await run.done).stdout).toBe('one two three\n');
  for (const args of [['ls'], ['show'], ['export'], ['show', '--json']]) {
    expect((await host.cli(args)).stdout, args.join(' ')).not.toContain('\x1b');
  }
});

test('a failed turn is an error with its reason and the way on', async () => {
  const host = await startHost({ go: [fail(400, 'no such luck')] });
  const { code, stderr } = await host.cli(['run', '##go']);
  expect(code).toBe(1);
  expect(stderr).toMatch(/error: The turn failed.*no such luck[\s\S]*afterturn send \w{8} MESSAGE/);
  expect((await host.cli(['wait'])).code).toBe(1);
  expect(await host.cli(['send', 'last', '-f', '##again'])).toMatchObject({ code: 0, stdout: 'again-0\n' });
});

test('a failed start is an error, and the message is held', async () => {
  const host = await startHost({}, { config: { agents: { claude: { command: '/no/such/claude' } } } });
  for (const more of [[], ['--detach']]) {
    const { code, stderr } = await host.cli(['run', 'hello', ...more]);
    expect(code).toBe(1);
    expect(stderr).toMatch(/queue is paused.*\/no\/such\/claude[\s\S]*afterturn queue resume \w{8}/);
  }
  expect(waitingIn((await onlyThread(host)).view)).toEqual([['hello', 'held']]);
});

test('an approval says how to answer it, and run goes on once it is answered', async () => {
  const host = await startHost({ go: [use(shell('touch made')), say('done')] });
  const run = piped(host, ['run', '##go']);
  const [, command] = (await run.until(/afterturn deny .*\n/)).match(/afterturn (allow \S+ \S+)\n/);
  expect(run.output.stderr).toContain('$ touch made');
  expect((await host.cli(['wait', '--until', 'request'])).code).toBe(4);
  expect(await host.cli(command.split(' '))).toMatchObject({ code: 0, stdout: 'Allowed: touch made\n' });
  expect(await run.done).toMatchObject({ code: 0, stdout: 'done\n' });
  expect(fs.existsSync(path.join(host.cwd, 'made'))).toBe(true);
});

test('a folder with hooks starts no agent until it is trusted', async () => {
  const host = await startHost();
  const hooks = { SessionStart: [{ hooks: [{ type: 'command', command: 'touch hooked' }] }] };
  fs.mkdirSync(path.join(host.cwd, '.claude'));
  fs.writeFileSync(path.join(host.cwd, '.claude/settings.json'), JSON.stringify({ hooks }));
  const refused = await host.cli(['run', '##go']);
  expect(refused).toMatchObject({ code: 4, stderr: expect.stringMatching(/settings\.json[\s\S]*afterturn trust/) });
  expect(fs.existsSync(path.join(host.cwd, 'hooked'))).toBe(false);
  expect((await host.cli(['trust'])).stdout).toContain('is trusted');
  expect((await host.cli(['run', '##go'])).code).toBe(0);
  await host.cli(['trust', '--revoke']);
  expect((await host.cli(['trust', '--check'])).code).toBe(4);
});

test('send -f on a busy thread prints its own answer only', async () => {
  const held = gate();
  const host = await startHost({ go: [say('first ', held, 'turn')] });
  const thread = await host.follow((await host.cli(['run', '-d', '##go'])).stdout.trim());
  await thread.saying('first');
  expect((await host.cli(['send', 'last', '--when-busy', 'reject', 'no'])).code).toBe(5);
  const send = piped(host, ['send', thread.id.slice(0, 4), '-f', '##next']);
  await thread.until(({ queue }) => queue.length);
  held.open();
  expect(await send.done).toMatchObject({ code: 0, stdout: 'next-0\n' });
});

test('SIGINT stops the turn of run, and only leaves a piped watch', async () => {
  const host = await startHost({ go: [say('begun', gate())] });
  const run = piped(host, ['run', '##go']);
  await run.until('begun');
  const watch = piped(host, ['watch']);
  await watch.until('begun');
  watch.child.kill('SIGINT');
  expect((await watch.done).code).toBe(0);
  const thread = await onlyThread(host);
  expect(thread.view.status).toBe('running');
  run.child.kill('SIGINT');
  expect((await run.done).code).toBe(130);
  expect(outline(await thread.load())).toEqual([['user', 'cancelled', '##go', 'begun']]);
});

test('a closed pipe ends the command quietly, and the turn goes on', async () => {
  const held = gate();
  const host = await startHost({ go: [say('one\n', held, 'two\n')] });
  const run = piped(host, ['run', '-q', '##go']);
  await run.until('one');
  run.child.stdout.destroy();
  held.open();
  expect(await run.done).toMatchObject({ code: 141, stderr: '' });
  expect((await (await onlyThread(host)).ended(1)).turns[0].status).toBe('completed');
});

test('--json gives one event a line', async () => {
  const host = await startHost({ go: [reply(say('a', 'b'), use(shell('echo hi'))), say('c')] }, withBashAllowed);
  const { stdout, stderr } = await host.cli(['run', '--json', '##go']);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const outlined = events.filter(({ type }) => type !== 'delta').map(({ type, item }) => item?.kind ?? type);
  expect(outlined).toEqual(['thread', 'turn.started', 'user', 'text', 'tool', 'text', 'turn.ended']);
  expect(events.map(({ text }) => text ?? '').join('')).toBe('abc');
  expect(stderr).toBe('');
  expect(await json(host, ['show', 'ffff0'])).toMatchObject({ error: { code: 'not_found' } });
});

test('output is neither lost nor repeated when the daemon is killed or restarted', async () => {
  const [first, second] = [gate(), gate()];
  const parts = ['A', 'B', 'C'].map((label) => numbered(label, 200));
  const host = await startHost({ go: [say(parts[0], first, parts[1], second, parts[2])] });
  const run = piped(host, ['run', '##go']);
  await run.until('A-200');
  await host.kill();
  first.open();
  await second.reached;
  await host.start();
  await run.until('B-200');
  second.open();
  expect((await host.cli(['daemon', 'restart'])).code).toBe(0);
  expect(await run.done).toMatchObject({ code: 0, stdout: `${parts.flat().join('')}\n` });
});

test('a turn that outgrows its page while the daemon is away is printed and exported whole', async () => {
  const [held, last] = [gate(), gate()];
  const reads = numbered('file', 560).map((name) => ({ name: 'Read', input: { file_path: name.trim() } }));
  const host = await startHost({ go: [reply(say('start', held), use(...reads)), say(last, 'end')] });
  const run = piped(host, ['run', '##go']);
  await run.until('start');
  await host.kill();
  held.open();
  await last.reached;
  await host.start();
  last.open();
  const { code, stdout, stderr } = await run.done;
  expect([code, stdout]).toEqual([0, 'start\n\nend\n']);
  const names = reads.map(({ input }) => input.file_path);
  const namesIn = (text: string) => text.match(/(?<=Read.*)file-\d+/g).sort();
  expect(namesIn(stderr)).toEqual(names.toSorted());
  expect(namesIn((await host.cli(['show'])).stdout)).toEqual(names.toSorted());
  expect(occurrences((await host.cli(['export'])).stdout, '**Tool** `Read`')).toBe(560);
  const { items } = (await json(host, ['export'])).turns[0];
  expect(items.flatMap(({ kind, title }) => (kind === 'tool' ? path.basename(title) : []))).toEqual(names);
});

test('a daemon that stays away ends the command, and daemon stop ends the runner that it left', async () => {
  const host = await startHost({ go: [say('begun', gate())] });
  const run = piped(host, ['run', '##go', '--reconnect', '2s']);
  await run.until('begun');
  await host.kill();
  expect(await run.done).toMatchObject({ code: 6, stderr: expect.stringContaining('afterturn watch') });
  expect(await json(host, ['daemon', 'status'])).toMatchObject({ running: false, runnerPid: expect.any(Number) });
  expect((await host.cli(['daemon', 'stop'])).code).toBe(0);
  expect(host.processes()).toEqual([]);
});
