import type { Browser, Page } from 'playwright-core';

const POLL_MS = 50;

export type PageCost = Record<'cpuMs' | 'longestMs' | 'elements' | 'heapBytes', number>;

interface TraceEvent {
  name: string;
  tid: number;
  /** CPU time, in microseconds. */
  tdur?: number;
  args: { name?: string };
}

/** What `work` costs the page's main thread in CPU time, which other load hardly changes, and what it leaves behind. */
export async function pageCostOf(browser: Browser, tab: Page, work: () => Promise<unknown>): Promise<PageCost> {
  await browser.startTracing(tab, { categories: ['disabled-by-default-devtools.timeline'] });
  await work();
  await tab.evaluate('new Promise((painted) => requestAnimationFrame(() => setTimeout(painted)))');
  const events: TraceEvent[] = JSON.parse(String(await browser.stopTracing())).traceEvents;
  const threads = events.filter(({ name, args }) => name === 'thread_name' && args.name === 'CrRendererMain');
  const tasksMs = events
    .filter(({ name, tid }) => name === 'RunTask' && threads.some((thread) => thread.tid === tid))
    .map(({ tdur = 0 }) => tdur / 1000);
  if (!tasksMs.length) throw new Error("The browser's trace has no task of the page.");
  const devTools = await tab.context().newCDPSession(tab);
  await devTools.send('HeapProfiler.collectGarbage');
  return {
    cpuMs: tasksMs.reduce((sum, ms) => sum + ms),
    longestMs: tasksMs.reduce((most, ms) => Math.max(most, ms)),
    elements: await tab.evaluate<number>("document.querySelectorAll('*').length"),
    heapBytes: (await devTools.send('Runtime.getHeapUsage')).usedSize,
  };
}

/** Playwright's own waits would run in the thread that is measured, and cost more than the app does. */
export const until = (tab: Page, condition: string) =>
  tab.evaluate(`(async () => {
    while (!(${condition})) await new Promise((wake) => setTimeout(wake, ${POLL_MS}));
  })()`);
export const find = (selector: string, text: string) =>
  `[...document.querySelectorAll('${selector}')].findLast((each) => (each.ariaLabel ?? each.textContent).includes('${text}'))`;
export const shows = (tab: Page, selector: string, text: string) => until(tab, find(selector, text));

export async function click(tab: Page, text: string): Promise<void> {
  await shows(tab, 'button', text);
  await tab.evaluate(`${find('button', text)}.click()`);
}
