import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { say } from '../../src/scripted/steps.ts';
import { ALL } from '../contestants/all.ts';
import type { Figure } from '../figure.ts';
import { each, interleaved } from '../sampling.ts';

export async function measure(): Promise<Figure[]> {
  const { afterturn, sdk } = ALL;
  const contestants = await each({ afterturn, sdk }, (entrant) => entrant({ hello: [say('Hello.')] }));
  // Each round starts anew, so the runner and the agent both have to come up within the second.
  const scores = await interleaved(contestants, { rounds: 5, warmUps: 1 }, async (contestant) => {
    await contestant.start();
    const conversation = await contestant.open();
    await sleep(1000);
    const sentAt = performance.now();
    let firstTokenMs = 0;
    const said = await conversation.ask('##hello', () => {
      firstTokenMs ||= performance.now() - sentAt;
    });
    assert.equal(said, 'Hello.');
    await contestant.stop();
    return { firstTokenMs };
  });
  return [
    {
      measure: 'First token on a thread opened 1 s earlier',
      unit: 'ms',
      ours: scores.afterturn.firstTokenMs,
      against: { name: 'cold SDK', value: scores.sdk.firstTokenMs },
      target: { oneIn: 2 },
    },
  ];
}
