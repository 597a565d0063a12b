// The code for Windows, run on this system with a stand-in for taskkill. Its words are those that users have reported.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { exitOf } from '../../src/agents/common/process.ts';
import { startProbe } from '../../src/agents/discovery.ts';
import { CommandRunner } from '../../src/daemon/commands/runner.ts';
import { endOverPipe } from '../../src/daemon/runner/host.ts';
import { Setups } from '../../src/daemon/worktrees/setups.ts';
import { agentProcess } from '../../src/runner/agent-process.ts';
import { Outbox } from '../../src/runner/outbox.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { takeSurvivors } from '../../src/system/survivors.ts';
import { killOnWindows } from '../../src/system/taskkill.ts';
import { linesIn, pretendToBeOn } from '../support/stand-ins.ts';

const WORKS = 'echo "$*" >> ~/calls; kill -9 $4';
const complaint = (pid: number | string, reason: string) =>
  `printf 'ERROR: The process with PID %s (child process of PID ${process.pid}) could not be terminated.\\r\\nReason: ${reason}\\r\\n' ${pid} >&2`;
const DENIED = `${complaint('$4', 'Access is denied.')}; exit 1`;
const log = () => {};

function sleeper() {
  const child = spawn('sleep', ['900']);
  onTestFinished(() => void child.kill('SIGKILL'));
  return child;
}

test('a failed taskkill counts only for processes that still run', async () => {
  const [root, denied, gone] = [sleeper(), sleeper(), sleeper()];
  gone.kill();
  await once(gone, 'exit');
  const complaints = [
    complaint(denied.pid, 'Access is denied.'),
    complaint(gone.pid, 'There is no running instance of the task.'),
  ];
  pretendToBeOn('win32', { taskkill: `${WORKS}; ${complaints.join('; ')}; exit 128` });
  expect(await killOnWindows(root.pid)).toEqual([denied.pid]);
});

test('an agent that cannot be ended is named to its thread, and to `daemon stop`', async () => {
  const cwd = pretendToBeOn('win32', { taskkill: DENIED });
  const paths = dataPaths(cwd);
  const launch = { adapter: 'stubborn', args: [], env: process.env };
  const connectors = new Map([['stubborn', async (context) => context.spawn('/bin/sleep', ['900'])]]);
  const place = { instance: 'test', paths, outbox: new Outbox(9), connectors, log };
  const agent = agentProcess({ key: 'key', cwd, launch }, place);
  const events = [];
  const child = await agent.connect((event) => events.push(event));
  onTestFinished(() => void child.kill('SIGKILL'));
  await agent.end(true);
  expect(events).toMatchObject([
    { atOnce: true, item: { text: expect.stringContaining(`still run: pid ${child.pid}.`) } },
  ]);
  expect([takeSurvivors(paths), takeSurvivors(paths)]).toEqual([[child.pid], []]);
});

test('a setup command is stopped', async () => {
  const home = pretendToBeOn('linux', { taskkill: WORKS });
  const engine = { find() {}, onEffect() {} };
  const parts = { store: { setMeta() {} }, paths: dataPaths(home), log };
  const setups = new Setups({ ...parts, engine, notes: { set() {} }, commands: new CommandRunner(parts) });
  const id = randomUUID();
  setups.expect(id);
  setups.start(id, 'echo $$; exec sleep 900', { root: home, project: home });
  await expect.poll(() => setups.outputOf(id).output).not.toBe('');
  const pid = Number(setups.outputOf(id).output);
  // Only from here on, since Node would have looked for cmd.exe.
  Object.defineProperty(process, 'platform', { value: 'win32' });
  await setups.stop(id);
  expect([linesIn(home, 'calls'), takeSurvivors(dataPaths(home))]).toEqual([[`/T /F /PID ${pid}`], []]);
});

test('the check of an agent does not wait for a program that cannot be ended', async () => {
  pretendToBeOn('win32', { taskkill: DENIED });
  const { child, kill } = startProbe({ path: '/bin/sleep', env: process.env }, ['900']);
  onTestFinished(() => void child.kill('SIGKILL'));
  kill();
  expect((await exitOf(child, 'It')).message).toContain('could not be ended');
});

test('the runner is asked to end, and is killed only while its pipe stays open', async () => {
  const home = pretendToBeOn('win32', { taskkill: WORKS });
  const runner = { pid: sleeper().pid, socket: path.join(home, 'pipe') };
  await endOverPipe(runner, log);
  const heard = [];
  let obeys = true;
  const server = createServer((socket) =>
    socket.on('data', (line) => heard.push(JSON.parse(String(line))) && obeys && socket.end()),
  ).listen(runner.socket);
  onTestFinished(() => void server.close());
  await endOverPipe(runner, log);
  expect([heard, linesIn(home, 'calls')]).toEqual([[{ type: 'terminate' }], []]);
  obeys = false;
  expect([await endOverPipe(runner, log, 500), linesIn(home, 'calls')]).toEqual([[], [`/T /F /PID ${runner.pid}`]]);
});
