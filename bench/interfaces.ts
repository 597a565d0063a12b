// Times a feature through the API, the command line and the web app, on an input of usual size and on a large one.
import assert from 'node:assert/strict';
import type { Browser } from 'playwright-core';
import { newTab, openBrowser } from './browser.ts';
import { scoped } from './cleanup.ts';
import type { afterturn } from './contestants/afterturn.ts';
import { besideSmall, type Figure } from './figure.ts';
import { pageCostOf } from './page-cost.ts';
import { each, timed } from './sampling.ts';

type Contestant = Awaited<ReturnType<typeof afterturn>>;
type Interfaces = Awaited<ReturnType<typeof interfacesOf>>;

async function interfacesOf(browser: Browser, contestant: Contestant, scores: Record<string, number>) {
  const tab = await newTab(browser, contestant);
  async function api(name: string, work: () => Promise<unknown>) {
    scores[name] = await timed(work);
  }
  return {
    tab,
    api,
    /** The command must print `expected`. */
    cli: (name: string, args: string[], expected: string, input = '') =>
      api(name, async () => {
        const { stdout, stderr } = await contestant.host.cli(args, { input });
        assert(stdout.includes(expected), `afterturn ${args.join(' ')} did not print "${expected}". ${stderr}`);
      }),
    async web(name: string, work: () => Promise<unknown>) {
      scores[`${name}: CPU`] = (await pageCostOf(browser, tab, work)).cpuMs;
    },
  };
}

/** Each step that `use` names is a figure, and may take as many times longer as the input is larger. */
export async function throughInterfaces(
  smallName: string,
  sizes: Record<'small' | 'large', number>,
  use: (size: number, on: (contestant: Contestant) => Promise<Interfaces>) => Promise<void>,
): Promise<Figure[]> {
  const browser = await openBrowser();
  const scores = await each(sizes, async (size) => {
    const own: Record<string, number> = {};
    await scoped(() => use(size, (contestant) => interfacesOf(browser, contestant, own)));
    return own;
  });
  const beside = besideSmall(smallName, scores);
  return Object.keys(scores.large).map((name) => beside(name, name, 'ms', { times: sizes.large / sizes.small }));
}
