// A tailnet in a host's home, served by the stand-in for `tailscale`.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { standIn } from '../workspace/repos.ts';

export const NAME = 'box.tail1234.ts.net';
const STAND_IN = path.join(import.meta.dirname, 'tailscale-stand-in.js');

/** Replaces the state: all is well, but for `changes`. */
export function setTailnet(home: string, changes = {}) {
  const file = path.join(home, 'tailnet/state.json');
  fs.writeFileSync(
    `${file}.new`,
    JSON.stringify({ name: NAME, backend: 'Running', https: true, config: {}, ...changes }),
  );
  fs.renameSync(`${file}.new`, file);
}

/** For a host's `setUp`. */
export function withTailscale({ home }: { home: string }) {
  const cwd = path.join(home, 'tailnet');
  fs.mkdirSync(path.join(cwd, 'sessions'), { recursive: true });
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=box -addext subjectAltName=DNS:${NAME}`;
  execFileSync('openssl', [...request.split(' '), '-out', 'cert.pem', '-keyout', 'key.pem'], { cwd, stdio: 'ignore' });
  setTailnet(home);
  return standIn(home, 'tailscale', `exec '${process.execPath}' '${STAND_IN}' "$@"`);
}
