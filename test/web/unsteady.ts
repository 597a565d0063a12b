// A page on which every press is double, and every action loses a request and an answer.
import type { Locator, Page, Request } from 'playwright-core';
import { addRoute, createRouter, findRoute } from 'rou3';
import { expect } from 'vitest';
import { type CallName, isAction, KEY_HEADER, ROUTES, routeOf } from '../../src/protocol/routes.ts';
import type { Random } from '../simulation/random.ts';
import { eventually, gone } from './browser.ts';
import { doubleClick } from './faults.ts';

export const ACTIONS = (Object.keys(ROUTES) as CallName[]).filter(isAction);
const router = createRouter<CallName>();
for (const name of ACTIONS) addRoute(router, routeOf(name).method, `/api${routeOf(name).path}`, name);

/** The page sends these by itself, when it sees fit. */
const UNASKED = /"(unread|seenSeq|editing)":/;
const LOSSES = [
  ['request', 'answer'],
  ['answer', 'request'],
];

interface Action {
  name: CallName;
  request: Request;
  losses: string[];
  /** Each answer that said it was done, whether or not the page got it. */
  answers: string[];
  isOver?: boolean;
}

export async function unsteady(page: Page, random: Random) {
  const actions = new Map<string, Action>();
  const expected: CallName[] = [];
  let pressing: Promise<unknown> = Promise.resolve();

  await page.route('**/api/**', async (route) => {
    const request = route.request();
    const name = findRoute(router, request.method(), new URL(request.url()).pathname)?.data;
    if (!name) return route.continue();
    const key = request.headers()[KEY_HEADER];
    expect(key, `the key of ${name}`).toBeDefined();
    const action = actions.get(key) ?? { name, request, losses: [...random.pick(LOSSES)], answers: [] };
    actions.set(key, action);
    await pressing;
    const loss = action.losses.shift();
    if (loss === 'request') return route.abort();
    // The page or its daemon can end with the test.
    const response = await route.fetch().catch(() => undefined);
    const body = await response?.text().catch(() => undefined);
    if (body && response.ok()) action.answers.push(body);
    if (loss || !body) return route.abort();
    action.isOver = response.ok();
    await route.fulfill({ response, body });
  });

  const asked = () => [...actions.values()].filter(({ request }) => !UNASKED.test(request.postData() ?? ''));
  const done = () => asked().flatMap(({ name, answers }) => (answers.length ? name : []));

  const presses = [
    doubleClick,
    /** As someone does who sees no result yet: the request is held back. */
    async function clickAgain(control: Locator) {
      const element = await control.elementHandle();
      const label = await element.textContent();
      await control.click();
      await element.evaluate((same, before) => same.textContent === before && same.click(), label);
    },
    async function holdEnter(control: Locator) {
      await control.focus();
      // So that it is no repeat of an earlier Enter.
      await page.keyboard.press('Shift');
      for (const _ of [1, 2, 3]) await page.keyboard.down('Enter');
      await page.keyboard.up('Enter');
    },
  ];

  /** Waits until the page has the answers to just these further actions. */
  async function settled(...names: CallName[]) {
    expected.push(...names);
    const isOver = ({ answers, isOver }: Action) => isOver || !answers.length;
    await eventually(() => asked().every(isOver) && done().sort()).toEqual([...expected].sort());
    await gone(page.getByText('is pending.'));
    const toasts = page.locator('.toast');
    expect((await toasts.allInnerTexts()).join()).not.toMatch(/not answer|never answered|already|Check whether/);
    // They would cover the buttons that come next.
    for (const dismiss of await toasts.filter({ hasText: 'went through' }).getByRole('button').elementHandles())
      await dismiss.evaluate((button) => button.click());
  }

  return {
    settled,
    async press(control: Locator, ...names: CallName[]) {
      await control.click({ trial: true });
      pressing = random.pick(presses)(control);
      await pressing;
      await settled(...names);
    },

    /** Delivers some lost requests after all, and gives the names of the actions that were done. */
    async finish(): Promise<CallName[]> {
      await settled();
      for (const { name, request, answers } of asked().filter(({ answers }) => answers.length)) {
        if (random.chance(0.5)) answers.push(await (await page.request.fetch(request)).text());
        expect(new Set(answers), `the answers to ${name}`).toEqual(new Set([answers[0]]));
      }
      return [...new Set(done())].sort();
    },
  };
}
