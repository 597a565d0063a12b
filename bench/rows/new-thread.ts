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

export async function measure() {
  const scores = await interleaved(HOSTS, { rounds: 3 }, (entrant) =>
    scoped(async () => {
      const contestant = await inRepository(entrant, { hello: [say('Hello.')] });
      async function createAndAsk() {
        const conversation = await contestant.open({ isTyping: false });
        assert.equal(await conversation.ask('##hello'), 'Hello.');
      }
      async function series(pauseMs: number) {
        const times: number[] = [];
        while (times.length < THREADS) {
          if (pauseMs) await sleep(pauseMs);
          times.push(await timed(createAndAsk));
        }
        return times;
      }
      const inRow = await series(0);
      return {
        firstMs: inRow[0] as number,
        rowMs: percentile(inRow, 0.5),
        apartMs: percentile(await series(PAUSE_MS), 0.5),
      };
    }),
  );
  const figure = besideOpencode(scores);
  return [
    figure('From creating a thread to the end of its reply, ten in a row', 'rowMs', 'ms', { times: 1 }),
    figure('The same, 1 s apart', 'apartMs', 'ms', { times: 1 }),
    figure('The same, for the first thread after a start', 'firstMs', 'ms'),
  ];
}
