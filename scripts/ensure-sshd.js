// Makes sure that there is an OpenSSH server for the tests, which run it themselves. Importing this file only looks for one.
// Installing Debian's package would enable its service, so the package is only unpacked, into the checkout.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { isDebian, isRoot, root, run } from './install.js';

const UNPACKED = path.join(root, 'test/agents/node_modules/.sshd');
/** From OpenSSH 9.8 on, the server is several programs. */
const PARTS = { SshdSessionPath: 'usr/lib/openssh/sshd-session', SshdAuthPath: 'usr/lib/openssh/sshd-auth' };

const inside = (name) => path.join(UNPACKED, name);

/** The program, with the arguments and environment that it needs. */
export function findSshd() {
  const installed = ['/usr/sbin/sshd', '/usr/bin/sshd', '/usr/local/sbin/sshd'].find((file) => fs.existsSync(file));
  if (installed) return { program: installed, args: [], env: {} };
  if (!fs.existsSync(UNPACKED)) return undefined;
  const libraries = fs.readdirSync(UNPACKED, { recursive: true }).filter((name) => /\.so(\.\d+)*$/.test(name));
  const parts = Object.entries(PARTS).filter(([, name]) => fs.existsSync(inside(name)));
  return {
    program: inside('usr/sbin/sshd'),
    args: parts.flatMap(([option, name]) => ['-o', `${option}="${inside(name)}"`]),
    env: {
      LD_LIBRARY_PATH: [...new Set(libraries.map((name) => inside(path.dirname(name))))].join(':'),
      // As root, the server needs the user that its package would have added.
      ...(isRoot && {
        LD_PRELOAD: 'libnss_wrapper.so',
        NSS_WRAPPER_PASSWD: inside('passwd'),
        NSS_WRAPPER_GROUP: '/etc/group',
      }),
    },
  };
}

function unpack() {
  if (!isDebian) return console.error('There is no sshd, so the tests in test/remote will fail. Install OpenSSH.');
  if (isRoot) run('apt-get', ['update']);
  const wanted = ['openssh-server', 'libnss-wrapper'];
  const plan = execFileSync('apt-get', ['install', '--simulate', '--no-install-recommends', ...wanted]).toString();
  // Of what the two depend on, only libraries are needed to run them.
  const packages = new Set([...wanted, ...(plan.match(/(?<=^Inst )lib\S+/gm) ?? [])]);
  const folder = `${UNPACKED}.new`;
  fs.rmSync(folder, { recursive: true, force: true });
  fs.mkdirSync(folder, { recursive: true });
  run('apt-get', ['download', ...packages], { cwd: folder });
  for (const name of fs.readdirSync(folder)) run('dpkg-deb', ['--extract', name, '.'], { cwd: folder });
  const users = ['root:x:0:0::/root:/bin/bash', 'sshd:x:65534:65534::/run/sshd:/usr/sbin/nologin'];
  fs.writeFileSync(path.join(folder, 'passwd'), `${users.join('\n')}\n`);
  fs.renameSync(folder, UNPACKED);
}

if (fs.realpathSync(process.argv[1]) === import.meta.filename && !findSshd()) unpack();
