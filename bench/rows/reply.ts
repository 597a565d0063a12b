import { scoped } from '../cleanup.ts';
import { ALL } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { takeTurns } from '../replies.ts';
import { interleaved } from '../sampling.ts';
import { words } from '../workloads.ts';

export async function measure() {
  const figure = besideOpencode(
    await interleaved(ALL, { rounds: 3 }, (entrant) =>
      scoped(async () => (await takeTurns(entrant, [words(20_000)])).cost),
    ),
  );
  return [
    figure('A reply of 20,000 deltas: CPU', 'cpuMs', 'ms', { oneIn: 4 }),
    figure('The same: bytes written', 'writtenBytes', 'bytes', { oneIn: 2 }),
    figure('The same: peak RSS', 'peakRss', 'memory', { oneIn: 4 }),
  ];
}
