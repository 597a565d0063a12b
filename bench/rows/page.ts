import { load, newTab, openBrowser } from '../browser.ts';
import { scoped } from '../cleanup.ts';
import { HOSTS, underWay } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { each, interleaved } from '../sampling.ts';

export async function measure() {
  const hosts = await each(HOSTS, (entrant) => underWay(entrant, {}));
  const browser = await openBrowser();
  const scores = await interleaved(hosts, { rounds: 5, warmUps: 1 }, ({ contestant, conversation }) =>
    scoped(async () => load(await newTab(browser, contestant), contestant.addressOf(conversation.id), 'Hello.')),
  );
  const figure = besideOpencode(scores);
  return [
    figure('Page bytes until usable', 'bytes', 'bytes', { most: 250_000 }),
    figure('Page usable, empty cache', 'usableMs', 'ms', { oneIn: 2 }),
  ];
}
