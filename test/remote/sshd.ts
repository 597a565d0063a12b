// A real OpenSSH server on loopback, with its own config, host key, client key and known_hosts in a scratch folder.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import net from 'node:net';
import os from 'node:os';
import path from 'node:path';
import which from 'which';
import { findSshd } from '../../scripts/ensure-sshd.js';
import { BIN, type Host } from '../support/host.ts';

export const script = (file: string, line: string) => {
  fs.mkdirSync(path.dirname(file), { recursive: true });
  fs.writeFileSync(file, `#!/bin/sh\n${line}\n`, { mode: 0o755 });
  return file;
};

/** Logins to it land in `far`'s home and environment. Once started, `near` reaches it as `ssh box`. */
export async function openSshd(near: Host, far: Host) {
  const inside = (name: string) => path.join(far.home, 'ssh', name);
  fs.mkdirSync(inside(''));
  for (const key of ['host_key', 'client_key', 'other_key'])
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-C', '', '-f', inside(key)]);
  // As root, sshd confines its first moments to this empty folder, which its service would have made.
  if (process.platform === 'linux' && process.getuid() === 0) fs.mkdirSync('/run/sshd', { recursive: true });

  // As with most installs through npm, only a login shell finds the program. This one is talkative too.
  script(inside('bin/afterturn'), `exec '${process.execPath}' '${BIN}' "$@"`);
  const profile = `echo 'Welcome!'; printf 'afterturn-bridge: no newline'; export PATH='${inside('bin')}:${far.env.PATH}'\n`;
  for (const name of ['.profile', '.zprofile']) fs.writeFileSync(path.join(far.home, name), profile);
  const environment = Object.entries({ ...far.env, PATH: '/usr/bin:/bin' }).map(([key, value]) => `"${key}=${value}"`);
  fs.writeFileSync(
    inside('sshd_config'),
    `HostKey ${inside('host_key')}
     AuthorizedKeysFile ${inside('client_key.pub')}
     StrictModes no
     PermitUserRC no
     PasswordAuthentication no
     KbdInteractiveAuthentication no
     SetEnv ${environment.join(' ')}\n`,
  );

  // One sshd for each connection, as under inetd: the port needs no guessing, and a link can be cut by itself.
  const { program, args: ownArgs, env } = findSshd();
  const sessions = new Set<number>();
  let isDown = false;
  const server = net.createServer({ pauseOnConnect: true, noDelay: true }, (socket) => {
    if (isDown) return socket.destroy();
    const args = [...ownArgs, '-i', '-f', inside('sshd_config'), '-E', inside('log')];
    const sshd = spawn(program, args, { stdio: [socket, socket, 'ignore'], detached: true, env });
    socket.destroy();
    sessions.add(sshd.pid);
    sshd.once('exit', () => sessions.delete(sshd.pid));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  fs.writeFileSync(inside('known_hosts'), `box ${fs.readFileSync(inside('host_key.pub'))}`);
  fs.writeFileSync(
    inside('config'),
    `Host stranger
       HostKeyAlias stranger
     Host locked
       IdentityFile ${inside('other_key')}
     Host !locked *
       IdentityFile ${inside('client_key')}
     Host *
       HostName 127.0.0.1
       Port ${server.address().port}
       User ${os.userInfo().username}
       HostKeyAlias box
       IdentitiesOnly yes
       IdentityAgent none
       UserKnownHostsFile ${inside('known_hosts')}
       GlobalKnownHostsFile /dev/null\n`,
  );
  // ssh finds its config through the password file, not through HOME.
  const ssh = script(path.join(near.home, 'bin/ssh'), `exec '${which.sync('ssh')}' -F '${inside('config')}' "$@"`);
  near.env.PATH = `${path.dirname(ssh)}:${near.env.PATH}`;

  const signal = (name: NodeJS.Signals) => {
    for (const pid of sessions) {
      try {
        process.kill(-pid, name);
      } catch {
        // It ended by itself.
      }
    }
  };
  return {
    /** Breaks every link, and refuses new ones until `restore`. */
    cut() {
      isDown = true;
      signal('SIGKILL');
    },
    /** Every link stays open and falls silent, as when a cable is pulled. */
    freeze() {
      isDown = true;
      signal('SIGSTOP');
    },
    restore() {
      isDown = false;
    },
    close() {
      signal('SIGKILL');
      server.close();
    },
  };
}
