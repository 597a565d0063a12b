// Makes the README's picture from the scripted demo, in a throwaway home. Run it with: npm run screenshot
import path from 'node:path';
import { openHost } from '../test/support/host.ts';
import { launchBrowser } from './ensure-browser.js';

const PICTURE = path.join(import.meta.dirname, '../docs/screenshot.png');

const host = await openHost();
const browser = await launchBrowser();
try {
  const page = await browser.newPage({
    viewport: { width: 1440, height: 900 },
    deviceScaleFactor: 1.5,
    reducedMotion: 'reduce',
  });
  page.setDefaultTimeout(120_000);
  await page.goto((await host.client.call('createSignInLink', {})).url);
  await page.getByRole('button', { name: 'Run the demo' }).click();

  await page.getByRole('button', { name: 'Allow once' }).click();
  await page.getByText('Once the check has passed').waitFor();
  await page.getByText('Check passed').first().waitFor();
  await page.getByRole('button', { name: 'Run', exact: true }).click();
  await page.getByRole('button', { name: 'Preview', exact: true }).first().click();
  await page.frameLocator('iframe').getByText('Collected').waitFor();
  await page.getByRole('separator', { name: 'Resize the side pane' }).hover();
  await page.mouse.down();
  await page.mouse.move(1030, 400, { steps: 4 });
  await page.mouse.up();
  await page.getByRole('textbox', { name: 'Message' }).focus();
  await page.mouse.move(0, 0);

  if ((await page.locator('body').innerText()).includes(host.home))
    throw new Error('The page shows a path of this machine.');
  await page.screenshot({ path: PICTURE });
  console.log(`Wrote ${path.relative('.', PICTURE)}`);
} finally {
  await browser.close();
  await host.close();
}
