// A real Chromium on the built app. Any uncaught error, policy violation or request to another origin fails the test.
import fs from 'node:fs';
import { createRequire } from 'node:module';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchBrowser } from '../../scripts/ensure-browser.js';
import type { Plays } from '../../src/scripted/model.ts';
import { type Host, type HostOptions, startHost } from '../support/host.ts';
import { PATIENCE_MS } from '../support/patience.ts';

const DESK = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 390, height: 800 }, isMobile: true, hasTouch: true };
export const PICTURE = fs.readFileSync(new URL('../../src/web/public/icon-192.png', import.meta.url));

let browser: Promise<Browser> | undefined;
afterAll(async () => {
  await (await browser)?.close();
  browser = undefined;
});

/** A browser profile of its own, not yet signed in. */
export async function newPage(host: Host, device?: BrowserContextOptions): Promise<Page> {
  browser ??= launchBrowser();
  return newPageIn(await browser, host.url, device);
}

export async function newPageIn(browser: Browser, origin: string, device: BrowserContextOptions = DESK): Promise<Page> {
  const context = await browser.newContext({ reducedMotion: 'reduce', locale: 'en-US', ...device });
  // Most tests use the rows above the composer, so their user has opened the details before.
  await context.addInitScript((own) => {
    if (window === top && location.origin === own && !localStorage.getItem('hasVisited')) {
      localStorage.setItem('hasVisited', 'true');
      localStorage.setItem('afterturn.detailsOpen', 'true');
    }
  }, origin);
  const faults: string[] = [];
  context.setDefaultTimeout(PATIENCE_MS);
  context.on('weberror', (error) => faults.push(String(error.error().stack)));
  context.on('console', (message) => message.text().includes('Content Security Policy') && faults.push(message.text()));
  context.on('request', (request) => {
    if (new URL(request.url()).origin !== origin && !request.url().startsWith('data:')) faults.push(request.url());
  });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await context.pages()[0]?.locator('body').ariaSnapshot());
    await context.close();
    expect(faults).toEqual([]);
  });
  return context.newPage();
}

/** Opens the thread, or without one the page for a new thread. */
export async function signedIn(host: Host, threadId?: string, device?: BrowserContextOptions) {
  const page = await newPage(host, device);
  const link = new URL((await host.client.call('createSignInLink', { threadId })).url);
  if (!threadId) link.pathname = '/new';
  await page.goto(link.href);
  // Leaving the page before this would abandon the sign-in.
  await page.locator('.shell').waitFor();
  return appIn(page);
}

/** The first page, which is the inbox if the host has threads. */
export async function openInbox(host: Host, device?: BrowserContextOptions) {
  const page = await newPage(host, device);
  await page.goto((await host.client.call('createSignInLink', {})).url);
  const row = (title: string) =>
    page.getByRole('listitem').filter({ has: page.getByRole('link', { name: title, exact: true }) });
  return { ...appIn(page), row };
}

/** A host with one empty thread, open in a browser. */
export async function openThread(
  plays: Plays = {},
  { device, ...options }: HostOptions & { device?: BrowserContextOptions } = {},
) {
  const host = await startHost(plays, options);
  const { id: threadId } = await host.client.call('createThread', { cwd: host.cwd });
  const fetchThread = () => host.client.call('getThread', { threadId });
  return { host, threadId, fetchThread, ...(await signedIn(host, threadId, device)) };
}

export function appIn(page: Page) {
  const message = page.getByRole('textbox', { name: 'Message', exact: true });
  const region = (name: string) => page.getByRole('region', { name, exact: true });
  return {
    page,
    message,
    timeline: region('Conversation'),
    queue: region('Queue'),
    tasks: region('Tasks'),
    request: region('Request'),
    region,
    sidebar: page.getByRole('navigation', { name: 'Threads' }),
    button: (name: string | RegExp) => page.getByRole('button', { name, exact: true }),
    status: (word: string) => page.locator('main header').getByText(word, { exact: true }).waitFor(),
    choose: (name: string | RegExp) => page.getByRole('menu').getByText(name, { exact: true }).click(),
    async send(text: string, key = 'Enter') {
      await message.fill(text);
      await message.press(key);
    },
  };
}

export const sidesOf = (page) =>
  ['Left thread', 'Right thread'].map((name) => appIn(page.getByRole('group', { name })));
export const sees = (within: Page | Locator, text: string | RegExp) => within.getByText(text).first().waitFor();
export const gone = (locator: Locator) => locator.waitFor({ state: 'detached' });
export const elementsIn = (within: Locator) => within.evaluate((box) => box.querySelectorAll('*').length);
export const eventually = <Value>(read: () => Value) => expect.poll(read);

const AXE = fs.readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

/** axe's serious and critical findings, in both themes. */
export async function expectAccessible(page: Page) {
  await page.evaluate(AXE);
  for (const colorScheme of ['dark', 'light'] as const) {
    await page.emulateMedia({ colorScheme });
    const { violations } = await page.evaluate(() => globalThis.axe.run());
    const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
    const found = serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`));
    expect(found, colorScheme).toEqual([]);
  }
}
