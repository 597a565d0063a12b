import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { scratchFolder } from './scratch.ts';

/** The PEM files of a self-signed certificate. */
export function certificate(name: string) {
  const [cert, key] = ['cert.pem', 'key.pem'].map((file) => path.join(scratchFolder(), file));
  const kind = ['-x509', '-newkey', 'rsa:2048', '-nodes', '-days', '1'];
  const subject = ['-subj', `/CN=${name}`, '-addext', `subjectAltName=DNS:${name}`];
  execFileSync('openssl', ['req', ...kind, ...subject, '-out', cert, '-keyout', key], { stdio: 'ignore' });
  return { cert, key };
}
