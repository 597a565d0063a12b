import { ALL } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { costOfReplies } from '../replies.ts';
import { interleaved } from '../sampling.ts';
import { deltasOf, markdownReply } from '../workloads.ts';

export async function measure() {
  const replies = Array.from({ length: 200 }, (_, at) => deltasOf(markdownReply(at + 1)));
  const figure = besideOpencode(await interleaved(ALL, { rounds: 1 }, (entrant) => costOfReplies(entrant, replies)));
  return [
    figure('200 Markdown turns: CPU', 'cpuMs', 'ms', { oneIn: 4 }),
    figure('The same: bytes written', 'writtenBytes', 'bytes', { oneIn: 2 }),
    figure('The same: peak RSS', 'peakRss', 'memory'),
  ];
}
