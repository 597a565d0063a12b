// The refusals have the forms that each push service documents. No real service is called.
import { expect, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { receiver, subscriber } from './receiver.ts';

test("a failed push gives the service's own reason, short, as text, and without the address's secret", async () => {
  const answers = {
    '/apple': (response) => response.writeHead(403).end('{"reason":"BadJwtToken"}'),
    '/mozilla': (response) =>
      response
        .writeHead(401)
        .end('{"code":401,"errno":109,"error":"Unauthorized","message":"VAPID public key mismatch"}'),
    '/google': (response) => response.writeHead(410).end('push subscription has unsubscribed or expired.\n'),
    '/wns': (response) => response.writeHead(400, { 'x-wns-error-description': 'Ttl value conflicts' }).end(),
    '/page': (response) => response.writeHead(502).end('<html><title>Bad Gateway</title><body>nginx</body></html>'),
    '/secret-of-the-browser': (response) => response.writeHead(400).end('No\u001b\n/secret-of-the-browser'),
    '/endless': (response) => response.writeHead(400).write('x'.repeat(100_000)),
    '/cut': (response) => response.writeHead(403).write('Half', () => response.destroy()),
  };
  const service = await receiver({ tls: true, answers });
  const host = await startHost({}, { setUp: () => ({ NODE_EXTRA_CA_CERTS: service.cert }) });
  for (const route of Object.keys(answers))
    await host.client.call('subscribePush', subscriber(service.url + route).subscription);

  const { stdout } = await host.cli(['notifications', 'test']);
  for (const said of [
    'HTTP 403 (BadJwtToken).',
    'HTTP 401 (VAPID public key mismatch).',
    'HTTP 410 (push subscription has unsubscribed or expired.). That browser',
    'HTTP 400 (Ttl value conflicts).',
    'HTTP 502 (Bad Gateway).',
    'HTTP 400 (No /…).',
    `HTTP 400 (${'x'.repeat(300)}).`,
  ])
    expect(stdout).toContain(said);
  expect(stdout.match(/HTTP 403/g)).toHaveLength(2);
  expect(host.log()).not.toContain('secret-of-the-browser');
});
