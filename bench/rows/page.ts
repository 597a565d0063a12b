import type { Page } from 'playwright-core';
import { load, newTab, openBrowser } from '../browser.ts';
import { scoped } from '../cleanup.ts';
import { HOSTS, underWay } from '../contestants/all.ts';
import { besideOpencode } from '../figure.ts';
import { each, interleaved } from '../sampling.ts';

const PHONE_NETWORK = { offline: false, latency: 150, downloadThroughput: 9e6 / 8, uploadThroughput: 1.5e6 / 8 };

async function onPhoneNetwork(tab: Page): Promise<Page> {
  const devTools = await tab.context().newCDPSession(tab);
  await devTools.send('Network.enable');
  await devTools.send('Network.emulateNetworkConditions', PHONE_NETWORK);
  return tab;
}

export async function measure() {
  const hosts = await each(HOSTS, (entrant) => underWay(entrant, {}));
  const browser = await openBrowser();
  const scores = await interleaved(hosts, { rounds: 3, warmUps: 1 }, ({ contestant, conversation }) =>
    scoped(async () => {
      const open = (tab: Page) => load(tab, contestant.addressOf(conversation.id), 'Hello.');
      const local = await scoped(async () => open(await newTab(browser, contestant)));
      const phone = await onPhoneNetwork(await newTab(browser, contestant));
      const first = await open(phone);
      await phone.goto('about:blank');
      return { ...local, phoneMs: first.usableMs, againMs: (await open(phone)).usableMs };
    }),
  );
  const figure = besideOpencode(scores);
  return [
    figure('Page bytes until usable', 'bytes', 'bytes', { most: 200_000 }),
    figure('Page usable, empty cache', 'usableMs', 'ms', { oneIn: 2 }),
    figure("The same on a phone's network", 'phoneMs', 'ms', { oneIn: 8 }),
    figure('The same, opened again', 'againMs', 'ms', { oneIn: 16 }),
  ];
}
