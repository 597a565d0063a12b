import type { Page } from 'playwright-core';
import { seed } from '../../test/support/seed.ts';
import { load, newTab, openBrowser, showing } from '../browser.ts';
import { afterturn } from '../contestants/afterturn.ts';
import type { Figure } from '../figure.ts';
import { interleaved } from '../sampling.ts';
import { closingOf, seedTurn } from '../workloads.ts';

const TURNS = { first: 100, second: 101 };

/** Clicks a thread in the sidebar, and counts the frames until its last reply is on the screen. */
function switchTo(tab: Page, threadId: string, text: string): Promise<{ frames: number; paintMs: number }> {
  return tab.evaluate(`(async () => {
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const from = performance.now();
    document.querySelector('nav a[href$="${threadId}"]').click();
    const shows = (paragraph) => {
      const { top, bottom } = paragraph.getBoundingClientRect();
      return paragraph.textContent.includes(${JSON.stringify(text)}) && bottom > 0 && top < innerHeight;
    };
    let frames = 0;
    do {
      await new Promise(requestAnimationFrame);
      frames++;
    } while (![...document.querySelectorAll('main p')].some(shows));
    // A timer set in a frame's callback fires after that frame is painted.
    await new Promise((done) => setTimeout(done));
    return { frames, paintMs: performance.now() - from };
  })()`);
}

export async function measure(): Promise<Figure[]> {
  const contestant = await afterturn({});
  const [first, second] = seed(contestant.host, (seeder) =>
    Object.values(TURNS).map((turns) => {
      const id = seeder.thread();
      for (let number = 1; number <= turns; number++) seedTurn(seeder, id, number);
      return id;
    }),
  ) as [string, string];
  await contestant.start();
  const tab = await newTab(await openBrowser(), contestant);
  let isCut = false;
  await tab.routeWebSocket(/thread=/, (socket) => void (isCut || socket.connectToServer()));
  await load(tab, contestant.addressOf(first), closingOf(TURNS.first));
  await tab.locator(`nav a[href$="${second}"]`).click();
  await showing(tab, closingOf(TURNS.second));

  // From here on the daemon sends neither thread, so a switch that waited for it would never end.
  isCut = true;
  const threads = { first: { id: first, turns: TURNS.first }, second: { id: second, turns: TURNS.second } };
  let last: keyof typeof threads = 'second';
  const { page } = await interleaved({ page: tab }, { rounds: 21, warmUps: 2 }, () => {
    last = last === 'first' ? 'second' : 'first';
    return switchTo(tab, threads[last].id, closingOf(threads[last].turns));
  });
  return [
    {
      measure: 'Switch back to a thread, with no network: frames',
      unit: 'count',
      ours: page.frames,
      target: { most: 1 },
    },
    { measure: 'The same: from the click until it is painted', unit: 'ms', ours: page.paintMs },
  ];
}
