import { setTimeout as sleep } from 'node:timers/promises';
import { ALL } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { rssBytes } from '../proc.ts';
import { each, interleaved, timed } from '../sampling.ts';

const IDLE_MS = 500;

export async function measure() {
  const contestants = await each(ALL, (entrant) => entrant());
  // The warm-up creates each store.
  const scores = await interleaved(contestants, { rounds: 5, warmUps: 1 }, async (contestant) => {
    const startMs = await timed(contestant.start);
    await sleep(IDLE_MS);
    const rss = rssBytes(await contestant.pids());
    await contestant.stop();
    return { startMs, rss };
  });
  const figure = besideOpencode(scores);
  return [
    figure('Spawn to first API answer', 'startMs', 'ms', { oneIn: 10 }),
    figure('Idle RSS, no thread open', 'rss', 'memory', { oneIn: 4 }),
  ];
}
