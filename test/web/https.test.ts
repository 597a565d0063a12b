// A phone on the second port, under a name that only HTTPS makes a secure context.
import { createHash, X509Certificate } from 'node:crypto';
import fs from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { launchBrowser } from '../../scripts/ensure-browser.js';
import { certificate } from '../support/certificate.ts';
import { startHost } from '../support/host.ts';
import { reservePort } from '../support/ports.ts';
import { appIn, eventually, newPageIn, PHONE, sees } from './browser.ts';

const NAME = 'box.test';

/** Chromium runs no service worker behind a certificate error that was merely skipped. */
function trusting(cert: string): string {
  const key = new X509Certificate(fs.readFileSync(cert)).publicKey.export({ type: 'spki', format: 'der' });
  return `--ignore-certificate-errors-spki-list=${createHash('sha256').update(key).digest('base64')}`;
}

test('over HTTPS, the service worker stands in while the daemon is down, and the page comes back paired', async () => {
  const tls = certificate(NAME);
  const { port, release } = await reservePort();
  onTestFinished(release);
  const host = await startHost({}, { config: { remoteAccess: { hosts: [NAME], tls, port } } });
  const { id } = await host.client.call('createThread', { cwd: host.cwd });
  const browser = await launchBrowser([trusting(tls.cert)]);
  onTestFinished(() => browser.close());
  const origin = `https://${NAME}:${port}`;
  const { page, message, button, timeline } = appIn(await newPageIn(browser, origin, PHONE));

  await page.goto((await host.client.call('createPairingLink', {})).url);
  await message.waitFor();
  await page.goto(`${origin}/threads/${id}`);
  await eventually(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
  await message.fill('##draft');

  await host.kill();
  await page.reload();
  await sees(page, 'Afterturn does not answer');
  await host.start();
  await eventually(() => message.inputValue()).toBe('##draft');
  await button('Send').click();
  await sees(timeline, 'draft-0');
  expect(await page.evaluate(() => caches.keys())).toEqual([]);
});
