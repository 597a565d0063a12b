// A page in an ordinary Firefox. Any uncaught error, policy violation or request to another origin fails the test.
import { expect, onTestFinished } from 'vitest';
import { launchFirefox } from '../../scripts/ensure-browser.js';
import type { Host } from '../support/host.ts';
import { PATIENCE_MS } from '../support/patience.ts';

/** Runs in the page: the middle of the enabled control of that name, once nothing covers it. */
function placeOf(name: string) {
  for (const control of document.querySelectorAll('button:enabled:not([aria-busy="true"]), [role="option"]')) {
    if (!(control.ariaLabel ?? control.textContent).trim().startsWith(name)) continue;
    const { left, top, width, height } = control.getBoundingClientRect();
    const [x, y] = [left + width / 2, top + height / 2];
    if (control.contains(document.elementFromPoint(x, y))) return { x, y };
  }
}

export async function openFirefox(host: Host) {
  const browser = await launchFirefox(host.home);
  const page = await browser.newPage();
  page.setDefaultTimeout(PATIENCE_MS);
  await page.setViewport({ width: 1360, height: 860 });
  const faults: string[] = [];
  page.on('console', (message) => message.text().startsWith('Fault:') && faults.push(message.text()));
  page.on('request', (request) => {
    if (/^https?:/.test(request.url()) && new URL(request.url()).origin !== host.url) faults.push(request.url());
  });
  // The page listens itself, since Firefox reports each broken connection to its driver as an error too.
  await page.evaluateOnNewDocument(() => {
    for (const type of ['error', 'unhandledrejection', 'securitypolicyviolation'])
      addEventListener(type, (event) => console.error(`Fault: ${event.message ?? event.reason ?? event.blockedURI}`));
  });
  // On a busy machine the driver's two clicks can be over half a second apart, so the page's shield stays up longer.
  await page.evaluateOnNewDocument(() => {
    const later = setTimeout;
    window.setTimeout = (work, ms, ...args) => later(work, ms === 500 ? 2500 : ms, ...args);
  });

  /** Empty if nothing matches. */
  const textOf = (selector: string) =>
    page.evaluate((query) => document.querySelector(query)?.textContent ?? '', selector);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.error(await textOf('body').catch(String));
    await browser.close();
    expect(faults).toEqual([]);
  });

  async function type(label: string, text: string) {
    await (await page.waitForSelector(`textarea[aria-label="${label}"]`)).type(text);
  }
  return {
    page,
    type,
    sees: (selector: string, text: string) => expect.poll(() => textOf(selector)).toContain(text),
    gone: (selector: string) => expect.poll(() => textOf(selector)).toBe(''),
    async click(name: string, count = 1) {
      const { x, y } = await (await page.waitForFunction(placeOf, { polling: 100 }, name)).jsonValue();
      await page.mouse.click(x, y, { count });
    },
    async send(text: string) {
      await type('Message', text);
      await page.keyboard.press('Enter');
    },
  };
}
