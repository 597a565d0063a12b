import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { BIN } from '../../test/support/host.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { besideSmall } from '../figure.ts';
import { interleaved, timed } from '../sampling.ts';

const THREADS = 10;

export async function measure() {
  const { host, start } = await afterturn();
  await start();
  for (let count = 0; count < THREADS; count++)
    await host.client.call('createThread', { cwd: host.cwd, title: 'Listed' });
  const commands = { small: { args: ['-e', '0'], listed: 0 }, large: { args: [BIN, 'ls'], listed: THREADS } };
  const scores = await interleaved(commands, { rounds: 21, warmUps: 2 }, async ({ args, listed }) => ({
    wallMs: await timed(async () => {
      const { stdout } = await promisify(execFile)(process.execPath, args, { cwd: host.cwd, env: host.env });
      assert.equal(stdout.split('Listed').length - 1, listed);
    }),
  }));
  return [besideSmall('`node -e 0`', scores)('`afterturn ls` with a daemon running', 'wallMs', 'ms', { times: 2.5 })];
}
