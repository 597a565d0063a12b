// Reading, approving and running the commands of `.afterturn.json`.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { approvedCommand, projectAt } from '../../src/daemon/commands/approval.ts';
import { CommandRunner } from '../../src/daemon/commands/runner.ts';
import { LIMITS } from '../../src/protocol/limits.ts';
import { Database } from '../../src/store/database.ts';
import { Store } from '../../src/store/store.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { exists } from '../../src/system/process-table.ts';
import { scratchFolder } from '../support/scratch.ts';

function rig() {
  const cwd = scratchFolder();
  const paths = dataPaths(cwd);
  const store = new Store(new Database(paths.database));
  onTestFinished(() => store.db.close());
  const runner = () => new CommandRunner({ store, paths, log: () => {} });
  return { cwd, store, runner, commands: runner() };
}

test("a project's command needs approval for each name and text, and a typed one needs none", async () => {
  const { cwd, store } = rig();
  const project = await projectAt(cwd);
  const write = (commands: object) => writeFileSync(path.join(cwd, '.afterturn.json'), JSON.stringify(commands));
  const check = async (given?: string | false) => (await approvedCommand(store, project, 'check', given)).command;
  expect(await check()).toBeUndefined();
  write({ check: 'make test', run: 'make test' });
  await expect(check()).rejects.toMatchObject({
    code: 'command_unapproved',
    message: expect.stringContaining("outside the agent's sandbox"),
    findings: [{ what: 'make test' }],
  });
  expect([await check(false), await check('true')]).toEqual([undefined, 'true']);
  await expect(check()).rejects.toThrow('make test');
  expect([await check('make test'), await check()]).toEqual(['make test', 'make test']);
  await expect(approvedCommand(store, project, 'run', undefined)).rejects.toThrow('to start the dev server');
  write({ check: 'make other' });
  await expect(check()).rejects.toThrow('make other');
  write({ run: 'make test' });
  expect(await check()).toBeUndefined();
  write({ check: ['make'] });
  await expect(check()).rejects.toThrow('.afterturn.json:1: check: give text in double quotes');
});

test('a command gives its outcome and the end of its output, and leaves no process', async () => {
  const { cwd, commands } = rig();
  const flood = `sleep 900 & echo $! > pid; head -c 300000 /dev/zero | tr '\\0' x; echo $WORD; exit 3`;
  const result = await commands.run({ command: flood, cwd, env: { WORD: 'end' } });
  expect(result).toMatchObject({ outcome: 'failed', exitCode: 3, dropped: 300_004 - LIMITS.commandOutputChars });
  expect(result.output.slice(-6)).toBe('xxend\n');
  await expect.poll(() => exists(Number(readFileSync(path.join(cwd, 'pid'), 'utf8')))).toBe(false);
  expect(await commands.run({ command: 'sleep 900', cwd, timeoutMs: 50 })).toMatchObject({ outcome: 'timed_out' });
  expect((await commands.run({ command: 'true', cwd: path.join(cwd, 'gone') })).failure).toContain('is gone');
});

test.each(['stopped', 'interrupted', 'failed'])('its processes end when it is cut off: %s', async (outcome) => {
  const { cwd, commands, runner } = rig();
  const stop = new AbortController();
  const run = commands.start({ command: 'sleep 900 & echo $!; wait', cwd, signal: stop.signal });
  await expect.poll(() => run.output().output).not.toBe('');
  if (outcome === 'stopped') stop.abort();
  // A second runner on the same store stands for the daemon that starts after a crash.
  else await (outcome === 'interrupted' ? commands.close() : runner().recover());
  const result = await run.result;
  expect(result.outcome).toBe(outcome);
  await expect.poll(() => exists(Number(result.output))).toBe(false);
});
