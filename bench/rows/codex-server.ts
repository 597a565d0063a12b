import assert from 'node:assert/strict';
import { say } from '../../src/scripted/steps.ts';
import { overStdio, writeWrapper } from '../../test/codex-server/client.ts';
import { afterturn } from '../contestants/afterturn.ts';
import { underWay } from '../contestants/all.ts';
import type { Conversation } from '../contestants/contestant.ts';
import type { Figure } from '../figure.ts';
import { interleaved, percentile } from '../sampling.ts';
import { DELTAS_PER_SECOND, pacedReply, words } from '../workloads.ts';

export async function measure(): Promise<Figure[]> {
  const reply = pacedReply(words(2 * DELTAS_PER_SECOND));
  const { contestant, conversation } = await underWay(afterturn, { paced: [say(reply)] });
  const { host } = contestant;
  const codex = await overStdio(host, await writeWrapper(host));
  const threadId = (await codex.call('thread/start', { cwd: host.cwd })).thread.id;
  await codex.turn(threadId, '##hello');
  const server: Conversation = {
    id: threadId,
    async ask(prompt, onText) {
      let text = '';
      const hear = ({ method, params }: { method?: string; params: { delta: string } }) => {
        if (method !== 'item/agentMessage/delta') return;
        text += params.delta;
        onText?.(text.length);
      };
      codex.arrivals.on('frame', hear);
      await codex.turn(threadId, prompt);
      codex.arrivals.off('frame', hear);
      return text;
    },
  };
  const scores = await interleaved({ direct: conversation, server }, { rounds: 3, warmUps: 1 }, async (client) => {
    const lags: number[] = [];
    assert.equal(await client.ask('##paced', reply.listener(lags)), reply.text);
    return { lagMs: percentile(lags, 0.5) };
  });
  return [
    {
      measure: "Model's write to a Codex client at 50 deltas/s, p50",
      unit: 'ms',
      ours: scores.server.lagMs,
      against: { name: "Afterturn's own client", value: scores.direct.lagMs },
      target: { plus: 2 },
    },
  ];
}
