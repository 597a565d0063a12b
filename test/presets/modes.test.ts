// What the presets declare of their modes, held against what the programs do.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { RANK } from '../../src/protocol/ranks.ts';
import { tool, use } from '../../src/scripted/steps.ts';
import { begin } from '../acp/rigs.ts';
import { codebuddy, copilot, omp, qwen } from './rigs.ts';

test.for([
  [codebuddy.agent, codebuddy, ['plan']],
  [qwen.agent, qwen, []],
  [copilot.agent, copilot, []],
])(
  '%s runs no command unasked below the rank that allows it, even after its freest mode',
  async ([, rig, unranked]) => {
    const { host, thread } = await begin(rig, { go: [use(rig.command('touch made.txt'))] });
    const { agents } = await host.client.call('listAgents');
    const { ranks } = agents.find(({ name }) => name === rig.agent);
    const { modes } = await host.client.call('getCatalog', { agent: rig.agent, cwd: host.cwd });
    const ranked = Object.keys(ranks);
    expect(modes.map(({ id }) => id).sort()).toEqual([...ranked, ...unranked].sort());

    const freest = ranked.find((mode) => ranks[mode] === RANK.anything);
    const choose = (mode: string) => thread.call('updateThread', { mode });
    thread.follower.subscribe(({ thread: view }) => {
      for (const { id } of view.requests)
        thread.call('answerRequest', { requestId: id, decision: 'deny' }).catch(() => {});
    });
    await thread.send('##first');
    let turns = (await thread.ended(1)).turns.length;
    for (const mode of ranked.filter((one) => ranks[one] < RANK.sandboxed)) {
      await choose(freest);
      await thread.until(({ resolved }) => resolved.mode === freest);
      await choose(mode);
      await thread.send('##go');
      const { items } = (await thread.ended(++turns)).turns.at(-1);
      expect([mode, items.some(({ kind }) => kind === 'tool')]).toEqual([mode, true]);
      expect([mode, fs.existsSync(path.join(host.cwd, 'made.txt'))]).toEqual([mode, false]);
    }
  },
);

test("OMP's default mode runs code unasked, so it cannot be ranked as one that asks", async () => {
  const code = "require('node:fs').writeFileSync('made.txt', '')";
  const { host, thread } = await begin(omp, { go: [use(tool('eval', { language: 'js', code }))] });
  await thread.send('##go');
  const view = await thread.until(({ turns, requests }) => requests.length > 0 || turns[0]?.endedAt !== undefined);
  expect([view.requests, fs.existsSync(path.join(host.cwd, 'made.txt'))]).toEqual([[], true]);
});
