import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { checkProgram, locate } from '../../src/agents/discovery.ts';
import { scratchFolder } from '../support/scratch.ts';

const PROGRAM = { name: 'agent', install: 'npm install -g agent', oldest: '1.10.0' };

function machine() {
  const home = scratchFolder();
  function script(name: string, body: string) {
    const file = path.join(home, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
    return file;
  }
  const launch = (SHELL = '/bin/sh', command = undefined) => ({
    adapter: 'any',
    command,
    args: [],
    env: { HOME: home, PATH: `${home}/bin`, SHELL },
  });
  return { home, script, launch };
}

test("PATH wins over the login shell's, and the chosen path and version are shown", async () => {
  const { home, script, launch } = machine();
  const good = script('bin/agent', 'echo "agent-cli 1.12.3 (abc)"');
  script('stale/agent', 'exit 1');
  script('.profile', `PATH=${home}/stale`);
  expect(await checkProgram(PROGRAM, launch())).toEqual({ state: 'ready', path: good, version: '1.12.3' });
});

test('a program that only the login shell knows is found through its noise, and runs with that PATH', async () => {
  const { home, script, launch } = machine();
  const found = script('nvm/agent', 'echo 2.0.0');
  script('.profile', `printf 'Welcome! PATH=/wrong'; no-such-command; export PATH=${home}/nvm`);
  expect(await locate(PROGRAM, launch())).toMatchObject({ path: found, env: { PATH: `${home}/nvm:${home}/bin` } });
});

test.for([
  ['fails', 'exit 3'],
  ['hangs', 'exec /bin/sleep 600'],
])('with a login shell that %s, the error says where it looked and what to do', async ([, body]) => {
  const { home, script, launch } = machine();
  const { state, fix } = await checkProgram(PROGRAM, launch(script('shell', body)));
  expect([state, fix]).toEqual([
    'missing',
    expect.stringMatching(new RegExp(`${home}/bin.*npm install -g agent.*"command"`)),
  ]);
});

test.for([
  ['echo 1.9.0', 'too_old', 'needs 1.10.0'],
  ['echo "SyntaxError: old Node" >&2; exit 1', 'broken', 'SyntaxError: old Node'],
  ['echo 1.10.0', 'signed_out', 'agent login'],
])('a configured command that runs `%s` is %s', async ([body, state, fix]) => {
  const { script, launch } = machine();
  const check = await checkProgram(
    PROGRAM,
    launch('/bin/sh', script('my agent', body)),
    async () => 'Run `agent login`.',
  );
  expect(check).toMatchObject({ state, fix: expect.stringContaining(fix) });
});
