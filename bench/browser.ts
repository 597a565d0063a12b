import path from 'node:path';
import type { Browser, BrowserContextOptions, Page } from 'playwright-core';
import { launchBrowser } from '../scripts/ensure-browser.js';
import { closedLater } from './cleanup.ts';

/** A host's web app. */
export interface WebApp {
  /** What makes a new browser profile a signed-in one. */
  signIn(browser: Browser): Promise<BrowserContextOptions>;
  addressOf(threadId: string): string;
}

export const openBrowser = async (): Promise<Browser> => closedLater(await launchBrowser());

/** A tab in a new profile with an empty cache. */
export async function newTab(browser: Browser, app: WebApp): Promise<Page> {
  const options = { viewport: { width: 1360, height: 860 }, ...(await app.signIn(browser)) };
  const context = closedLater(await browser.newContext(options));
  await context.addInitScript({ path: path.join(import.meta.dirname, 'usable.js') });
  return context.newPage();
}

/** The time is the page's own, from the start of its navigation. */
export function showing(tab: Page, text: string, listed?: string): Promise<{ usableMs: number; bytes: number }> {
  return tab.evaluate(`whenUsable(...${JSON.stringify([text, listed])})`);
}

export async function load(tab: Page, address: string, text: string, listed?: string) {
  let socketBytes = 0;
  tab.on('websocket', (socket) =>
    socket.on('framereceived', ({ payload }) => {
      socketBytes += Buffer.byteLength(payload);
    }),
  );
  await tab.goto(address, { waitUntil: 'commit' });
  const { usableMs, bytes } = await showing(tab, text, listed);
  return { usableMs, bytes: bytes + socketBytes };
}
