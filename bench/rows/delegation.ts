// What offering the tools costs a thread that never uses them.
import { say } from '../../src/scripted/steps.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { peakRssBytes } from '../proc.ts';
import { each, interleaved, timed } from '../sampling.ts';
import { words } from '../workloads.ts';

export async function measure(): Promise<Figure[]> {
  const plays = { hello: [say('Hello.')], long: [say(words(20_000))] };
  const contestants = await each({ on: true, off: false }, (delegation) => afterturn(plays, { delegation }));
  const { on, off } = await interleaved(contestants, { rounds: 7, warmUps: 1 }, async (contestant) => {
    await contestant.start();
    const coldMs = await timed(async () => (await contestant.open()).ask('##hello'));
    await (await contestant.open()).ask('##long');
    const peakRss = peakRssBytes(await contestant.pids());
    await contestant.stop();
    return { coldMs, peakRss };
  });
  const figure = (measure: string, key: keyof typeof on, unit: Figure['unit']): Figure => ({
    measure,
    unit,
    ours: on[key],
    against: { name: 'not offered', value: off[key] },
  });
  return [
    figure('Delegation offered and unused: first reply from a cold start', 'coldMs', 'ms'),
    figure('The same: peak RSS after 20,000 deltas', 'peakRss', 'memory'),
  ];
}
