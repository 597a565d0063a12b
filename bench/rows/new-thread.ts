import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../src/scripted/steps.ts';
import { scoped } from '../cleanup.ts';
import { HOSTS } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { inRepository } from '../repository.ts';
import { interleaved, percentile, timed } from '../sampling.ts';

const THREADS = 10;
const PAUSE_MS = 1000;

function series(pauseMs: number) {
  return interleaved(HOSTS, { rounds: 3 }, (entrant) =>
    scoped(async () => {
      const contestant = await inRepository(entrant, { hello: [say('Hello.')] });
      async function createAndAsk() {
        const conversation = await contestant.open({ isTyping: false });
        assert.equal(await conversation.ask('##hello'), 'Hello.');
      }
      const times: number[] = [];
      while (times.length < THREADS) {
        if (pauseMs) await sleep(pauseMs);
        times.push(await timed(createAndAsk));
      }
      const [firstMs = 0, secondMs = 0] = times;
      return { firstMs, secondMs, medianMs: percentile(times, 0.5) };
    }),
  );
}

export async function measure() {
  const [inRow, apart] = [besideOpencode(await series(0)), besideOpencode(await series(PAUSE_MS))];
  return [
    inRow('From creating a thread to the end of its reply, ten in a row', 'medianMs', 'ms', { times: 1 }),
    apart('The same, 1 s apart', 'medianMs', 'ms', { times: 1 }),
    apart('The same, for the first thread after a start', 'firstMs', 'ms'),
    apart('The same, for the second, which finds no spare process', 'secondMs', 'ms'),
  ];
}
