import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../src/scripted/steps.ts';
import { HOSTS } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { pssBytes, treeOf } from '../proc.ts';
import { inRepository } from '../repository.ts';
import { each, interleaved, timed } from '../sampling.ts';

const THREADS = 10;
const REST_MS = 90_000;
const READING_MS = 1000;

export async function measure() {
  const hosts = await each(HOSTS, async (entrant) => {
    const contestant = await inRepository(entrant, { hello: [say('Hello.')], again: [say('Again.')] });
    const conversations = [];
    while (conversations.length < THREADS) {
      const conversation = await contestant.open({ isTyping: false });
      assert.equal(await conversation.ask('##hello'), 'Hello.');
      conversations.push(conversation);
    }
    const pss = () => pssBytes(treeOf(contestant.host));
    return { conversations, atOnce: pss(), rested: sleep(REST_MS).then(pss) };
  });
  const memory = besideOpencode(await each(hosts, async ({ atOnce, rested }) => ({ atOnce, rested: await rested })));
  const scores = await interleaved(hosts, { rounds: THREADS }, async ({ conversations }) => {
    const conversation = conversations.pop();
    assert(conversation?.show);
    await conversation.show();
    await sleep(READING_MS);
    return { ms: await timed(async () => assert.equal(await conversation.ask('##again'), 'Again.')) };
  });
  return [
    memory('Ten threads, 90 s after a turn each: PSS', 'rested', 'memory', { oneIn: 2 }),
    memory('The same, right after the last turn', 'atOnce', 'memory'),
    besideOpencode(scores)('The next reply in one that was opened 1 s earlier', 'ms', 'ms', { times: 1 }),
  ];
}
