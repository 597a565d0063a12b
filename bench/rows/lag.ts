import assert from 'node:assert/strict';
import { say } from '../../src/scripted/steps.ts';
import { ALL, underWay } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { each, interleaved, percentile } from '../sampling.ts';
import { DELTAS_PER_SECOND, pacedReply, words } from '../workloads.ts';

export async function measure() {
  const reply = pacedReply(words(2 * DELTAS_PER_SECOND));
  const contestants = await each(ALL, (entrant) => underWay(entrant, { paced: [say(reply)] }));
  const scores = await interleaved(contestants, { rounds: 3 }, async ({ conversation }) => {
    const lags: number[] = [];
    assert.equal(await conversation.ask('##paced', reply.listener(lags)), reply.text);
    return { lagMs: percentile(lags, 0.5) };
  });
  return [besideOpencode(scores)("Model's write to client at 50 deltas/s, p50", 'lagMs', 'ms', { plus: 1 })];
}
