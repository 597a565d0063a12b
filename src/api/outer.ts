// The second port, for paired devices. It exists only if the config asks for it.
import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, unwatchFile, watchFile } from 'node:fs';
import { createServer as createPlainServer, type Server } from 'node:http';
import { createServer as createTlsServer, type Server as TlsServer } from 'node:https';
import { type AddressInfo, isIP } from 'node:net';
import path from 'node:path';
import type { RemoteAccess } from '../config/schema.ts';
import type { Serving } from '../daemon/core/feature.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { withoutPort } from './guard.ts';
import type { Parts } from './parts.ts';
import { SERVER_OPTIONS, serveApi } from './server.ts';

type Certificate = NonNullable<ReturnType<Serving['outerTls']>>;
type PemFiles = Exclude<RemoteAccess['tls'], 'proxy'>;

const RENEWAL_POLL_MS = 2000;

/** Throws if the certificate is wrong. The port is not opened yet. */
export function outerPort(parts: Parts, config: RemoteAccess) {
  const { tls, address = '127.0.0.1' } = config;
  const hosts = config.hosts.map(withoutPort);
  const refuse = (problem: string) => new AfterturnError('bad_config', problem);
  let server: Server;
  let certificate: Certificate | undefined;
  try {
    certificate = tls === 'proxy' ? undefined : readCertificate(parts.paths.folder, tls, hosts);
    server = certificate
      ? createTlsServer({ ...SERVER_OPTIONS, cert: certificate.cert, key: certificate.key, handshakeTimeout: 10_000 })
      : createPlainServer(SERVER_OPTIONS);
  } catch (error) {
    throw refuse(`remoteAccess.tls: ${messageOf(error)}. Give a certificate and its key, as PEM files.`);
  }
  serveApi(server, parts, { scheme: 'https', hosts, pairedOnly: true });

  async function open(wanted: number) {
    await once(server.listen(wanted, address), 'listening').catch((error: unknown) => {
      throw refuse(`remoteAccess: ${messageOf(error)}. Choose another "port" or "address".`);
    });
    server.on('error', (error) => parts.log('on the port for paired devices', error));
    if (certificate && tls !== 'proxy') followRenewals(parts, server as TlsServer, certificate, tls, hosts);
    const { port } = server.address() as AddressInfo;
    parts.log(`serves paired devices on port ${port} of ${address}`);
    const [host = ''] = config.hosts;
    // A proxy listens on its own port. The configured host name includes that port, unless it is 443.
    const ownPort = tls === 'proxy' || /:\d+$/.test(host) ? '' : `:${port}`;
    return { server, certificate, port, address, url: new URL(`https://${host}${ownPort}`).origin };
  }
  return { open };
}

/** A certificate and its key are replaced one after the other, so a pair that does not match is only logged. */
function followRenewals({ paths, log }: Parts, server: TlsServer, inUse: Certificate, tls: PemFiles, hosts: string[]) {
  function renew() {
    try {
      const { cert, key, covers } = readCertificate(paths.folder, tls, hosts);
      server.setSecureContext({ cert, key });
      Object.assign(inUse, { cert, key, covers });
    } catch (error) {
      log(`the old certificate stays in use: ${messageOf(error)}`);
    }
  }
  const files = [tls.cert, tls.key].map((file) => path.resolve(paths.folder, file));
  for (const file of files) watchFile(file, { interval: RENEWAL_POLL_MS, persistent: false }, renew);
  server.once('close', () => {
    for (const file of files) unwatchFile(file, renew);
  });
}

function readCertificate(folder: string, files: PemFiles, hosts: string[]): Certificate {
  const cert = readFileSync(path.resolve(folder, files.cert));
  const key = readFileSync(path.resolve(folder, files.key));
  const certificate = new X509Certificate(cert);
  const covers = (host: string) => !!(isIP(host) ? certificate.checkIP(host) : certificate.checkHost(host));
  for (const host of hosts.map((name) => name.replace(/^\[|\]$/g, ''))) {
    if (!covers(host)) throw new Error(`the certificate is not for ${host}`);
  }
  return { cert, key, covers };
}
