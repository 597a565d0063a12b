import { load, newTab, openBrowser } from '../browser.ts';
import { scoped } from '../cleanup.ts';
import { HOSTS } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { takeTurns } from '../replies.ts';
import { interleaved } from '../sampling.ts';
import { closingOf, deltasOf, markdownReply } from '../workloads.ts';

const TURNS = 200;

export async function measure() {
  const replies = Array.from({ length: TURNS }, (_, at) => deltasOf(markdownReply(at + 1), 80));
  const browser = await openBrowser();
  const scores = await interleaved(HOSTS, { rounds: 3 }, (entrant) =>
    scoped(async () => {
      const { cost, contestant, threadId } = await takeTurns(entrant, replies);
      const tab = await newTab(browser, contestant);
      const open = () => load(tab, contestant.addressOf(threadId), closingOf(TURNS));
      // The first time fills the browser's cache.
      await open();
      return { ...cost, ...(await open()) };
    }),
  );
  const figure = besideOpencode(scores);
  return [
    figure('200 Markdown turns: CPU', 'cpuMs', 'ms', { oneIn: 4 }),
    figure('The same: bytes written', 'writtenBytes', 'bytes', { oneIn: 2 }),
    figure('The same: peak RSS', 'peakRss', 'memory'),
    figure('Open that thread in the web app', 'usableMs', 'ms', { oneIn: 2 }),
  ];
}
