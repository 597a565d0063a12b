// Each adapter's recording, with fields nulled, dropped or retyped, through the built product and into every client.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { Thread } from '../../src/protocol/records.ts';
import { gate, say } from '../../src/scripted/steps.ts';
import { checked } from '../codex-server/checks.ts';
import { overStdio, writeWrapper } from '../codex-server/client.ts';
import { damagedRecording } from '../recordings/damage.ts';
import { act, playerFor, SCENES } from '../recordings/scenes.ts';
import { startHost } from '../support/host.ts';
import { outline, saidIn } from '../support/thread.ts';
import { signedIn } from './browser.ts';

const FIRST_SEED = Number(process.env.FUZZ_FROM ?? 1);
const SEEDS = Number(process.env.FUZZ_RUNS ?? 3);
/** What the daemon and the runner log when something has got past the check of events. */
const FAULT = /skipped an event in|refused events|could not pass on|uncaught|could not index|call failed/;

test.each(Object.keys(SCENES))('damaged frames of %s hurt no other thread and no client', async (name) => {
  const held = gate();
  const host = await startHost({ beside: [say('one ', held, 'two')] }, { start: false });
  const RECORDING = path.join(host.home, 'recording.json');
  fs.writeFileSync(host.paths.config, JSON.stringify({ agents: { played: playerFor(name, { RECORDING }) } }));
  await host.start();
  const bystander = await host.thread();
  await bystander.send('##beside');
  await bystander.saying('one');
  const codex = checked(await overStdio(host, await writeWrapper(host)));
  // Only rows near the screen are drawn.
  const { page, message, sidebar } = await signedIn(host, undefined, { viewport: { width: 1200, height: 4000 } });
  await sidebar.waitFor();
  const pageErrors = [];
  page.on('console', (said) => /^\w*Error/.test(said.text()) && pageErrors.push(said.text()));

  async function follow(threadId: string) {
    await Promise.all([page.goto(`${host.url}/threads/${threadId}`), codex.call('thread/resume', { threadId })]);
    await message.waitFor();
  }

  async function play(seed: number) {
    const { lines, changes } = damagedRecording(name, seed, host.cwd);
    const about = `seed ${seed}: ${changes.join(', ')}`;
    const logged = host.log().length;
    fs.writeFileSync(RECORDING, JSON.stringify(lines));
    const thread = await host.thread({ agent: 'played' });
    const threadId = thread.id;
    // Until a start has brought the agent's catalog, a client would start a second player to ask for it.
    if (seed) await follow(threadId);
    await act(host, thread);
    if (!seed) await follow(threadId);
    await thread.call('stop', { scope: 'all' });
    await vi.waitUntil(() => !fs.existsSync(RECORDING));

    const stored = await thread.load();
    expect.soft(Thread.safeParse(stored).error, about).toBeUndefined();
    const printed = await Promise.all([host.cli(['show', '--verbose', threadId]), host.cli(['export', threadId])]);
    expect.soft(printed, about).toMatchObject([{ code: 0 }, { code: 0 }]);
    await codex.call('thread/read', { threadId, includeTurns: true });
    await host.client.call('search', { q: 'done' });
    // The page has drawn all that came before this.
    await thread.call('updateThread', { title: 'Played' });
    await page.getByRole('heading', { name: 'Played', level: 1 }).waitFor();
    // Groups open to tools, and those to their output.
    for (let depth = 0; depth < 3; depth++)
      await page
        .locator('main [aria-expanded=false]:not([aria-haspopup])')
        .evaluateAll((closed) => closed.map((button) => button.click()));
    expect.soft([await page.getByText('could not be shown').count(), pageErrors.splice(0)], about).toEqual([0, []]);
    expect.soft(host.log().slice(logged), about).not.toMatch(FAULT);
    thread.follower.close();
    return stored;
  }

  const { turns } = await play(0);
  expect(turns[0].status).toBe('completed');
  expect(saidIn(turns[0])).toMatch(/^Looking around\..*All \*\*done\*\*\.$/s);
  for (let seed = FIRST_SEED; seed < FIRST_SEED + SEEDS; seed++) await play(seed);
  held.open();
  expect(outline(await bystander.ended(1))).toEqual([['user', 'completed', '##beside', 'one two']]);
});
