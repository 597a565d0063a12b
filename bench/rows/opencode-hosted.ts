import assert from 'node:assert/strict';
import { say } from '../../src/scripted/steps.ts';
import { opencodeEnvironment } from '../../test/support/opencode.ts';
import { scoped } from '../cleanup.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { HOSTS } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { childrenCpuMs, cpuMs, pssBytes, settled, treeOf } from '../proc.ts';
import { interleaved, percentile } from '../sampling.ts';
import { deltasOf, markdownReply } from '../workloads.ts';

const TURNS = 200;
const TURNS_PER_SAMPLE = 10;
const ENTRANTS: typeof HOSTS = {
  ...HOSTS,
  afterturn: (plays) => afterturn(plays, { defaultAgent: 'opencode' }, opencodeEnvironment),
};

export async function measure() {
  const replies = Array.from({ length: TURNS }, (_, at) => markdownReply(at + 1));
  const plays = Object.fromEntries(replies.map((text, at) => [`reply${at}`, [say(deltasOf(text, 80))]]));
  const scores = await interleaved(ENTRANTS, { rounds: 3 }, (entrant) =>
    scoped(async () => {
      const contestant = await entrant(plays);
      await contestant.start();
      const conversation = await contestant.open();
      const tree = () => treeOf(contestant.host);
      // OpenCode's heap swings by a hundred megabytes between collections, so one reading would say little.
      const samples: number[] = [];
      for (const [at, text] of replies.entries()) {
        assert.equal(await conversation.ask(`Go on. ##reply${at}`), text);
        if ((at + 1) % TURNS_PER_SAMPLE === 0) samples.push(pssBytes(tree()));
      }
      await settled(tree());
      return { cpuMs: cpuMs(tree()) + childrenCpuMs(tree()), pss: percentile(samples, 0.5) };
    }),
  );
  const figure = besideOpencode(scores);
  return [
    figure('OpenCode through Afterturn, 200 turns: CPU', 'cpuMs', 'ms', { times: 1.2 }),
    figure('The same: PSS', 'pss', 'memory', { times: 1.2 }),
  ];
}
