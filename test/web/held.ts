import type { Page } from 'playwright-core';

/** Keeps the daemon's answers to these requests from the page until `act` is over. */
export async function whileHeld(page: Page, requests: RegExp, act: () => Promise<void>) {
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  await page.route(requests, (route) => released.then(() => route.continue()));
  await act();
  release();
}
