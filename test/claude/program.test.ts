// A Claude that will not do. These are the real CLI behind a filter, since no older one is at hand.
import fs from 'node:fs';
import { expect, test } from 'vitest';
import { locateClaude } from '../../src/agents/claude/program.ts';
import { scratchFolder } from '../support/scratch.ts';
import { begin, write } from './rig.ts';

async function beginWith(script: string) {
  const command = write(scratchFolder(), 'claude', `#!/bin/bash\n${script}\n`);
  fs.chmodSync(command, 0o755);
  const { host, thread } = await begin({}, { config: { agents: { claude: { command } } } });
  await thread.send('##go');
  const { queue, turns } = await thread.until((view) => view.queue[0]?.state === 'held');
  return { turns, reason: queue[0].heldReason, check: await host.client.call('checkAgent', { agent: 'claude' }) };
}

async function filtered(from: string, to: string) {
  const { path } = await locateClaude({ env: {} });
  const filter = `require('readline').createInterface(process.stdin).on('line', (l) => console.log(l.replaceAll(${from}, '${to}')))`;
  return `"${path}" "$@" | node -e "${filter}"`;
}

test('a Claude that is too old is refused with what to do, and the message is kept', async () => {
  const { turns, reason, check } = await beginWith(await filtered('/2[.]1[.][0-9]+/g', '2.0.999'));
  expect([turns, reason]).toEqual([[], expect.stringMatching(/or later, and this one is 2\.0\.999\. Update it/)]);
  expect(check).toMatchObject({ state: 'too_old', version: '2.0.999', fix: reason });
});

test('a Claude that lacks a capability is refused by its name', async () => {
  const { turns, reason } = await beginWith(await filtered('/msg_lifecycle_v1/g', 'other'));
  expect([turns, reason]).toEqual([[], expect.stringContaining('lacks msg_lifecycle_v1')]);
});

test('a Claude that cannot run says why', async () => {
  const { reason, check } = await beginWith('echo "libfoo is missing" >&2; exit 3');
  expect(reason).toMatch(/code 3.*libfoo is missing/);
  expect(check).toMatchObject({ state: 'broken', fix: expect.stringContaining('libfoo is missing') });
});

test('a profile whose arguments end in a list is still seen to be ready', async () => {
  const { host } = await begin({}, { config: { agents: { claude: { args: ['--allowedTools', 'Read', 'Grep'] } } } });
  expect(await host.client.call('checkAgent', { agent: 'claude' })).toMatchObject({ state: 'ready' });
});
