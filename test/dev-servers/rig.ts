import fs from 'node:fs';
import path from 'node:path';
import type { Host } from '../support/host.ts';

/** It ignores every argument but `--port`, as Vite ignores $PORT. */
const VITE_LIKE = `#!/usr/bin/env node
const flag = process.argv.indexOf('--port');
const server = require('node:http').createServer((_, response) => response.end(process.cwd()));
server.listen(flag < 0 ? 0 : Number(process.argv[flag + 1]), 'localhost', () => console.log('ready', server.address().port));
`;

/** It listens on $PORT, or on any port, until there is a file with the name of its argument. */
const SERVER = `const server = require('node:http').createServer((_, response) => response.end(String(process.pid)));
server.listen(Number(process.env.PORT ?? 0), () => console.log('\\x1b[32mlistening\\x1b[0m'));
setInterval(() => require('node:fs').existsSync(process.argv[2] ?? '') && process.exit(0), 50);
`;

export const APP = {
  'package.json': JSON.stringify({ scripts: { dev: 'vite', test: 'node server.js tested' } }),
  'server.js': SERVER,
  '.gitignore': 'node_modules\n',
};

export function installVite(folder: string): void {
  fs.mkdirSync(path.join(folder, 'node_modules/.bin'), { recursive: true });
  fs.writeFileSync(path.join(folder, 'node_modules/.bin/vite'), VITE_LIKE, { mode: 0o755 });
}

/** npm must not look for its own updates. */
export const QUIET_NPM = { npm_config_update_notifier: 'false' };

export const page = async (url: string | number) =>
  (await fetch(typeof url === 'number' ? `http://localhost:${url}` : url, { headers: { connection: 'close' } })).text();

export const serversOf = (host: Host) =>
  host.processes().filter(({ command }) => /^node .*(vite|server\.js)/.test(command));
