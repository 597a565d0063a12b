import { scoped } from '../cleanup.ts';
import { ALL } from '../contestants/all.ts';
import { besideOpencode, type Figure } from '../figure.ts';
import { takeTurns } from '../replies.ts';
import { interleaved } from '../sampling.ts';
import { words } from '../workloads.ts';

export async function measure(): Promise<Figure[]> {
  const scores = await interleaved(ALL, { rounds: 3 }, (entrant) =>
    scoped(async () => (await takeTurns(entrant, [words(20_000)])).cost),
  );
  const figure = besideOpencode(scores);
  return [
    figure('A reply of 20,000 deltas: CPU', 'cpuMs', 'ms', { oneIn: 6 }),
    figure('The same: bytes written', 'writtenBytes', 'bytes', { oneIn: 8 }),
    { measure: 'The same: bytes written later, to index it', unit: 'bytes', ours: scores.afterturn.indexBytes },
    figure('The same: peak RSS', 'peakRss', 'memory', { oneIn: 5 }),
  ];
}
