// Makes sure that there is an OpenSSH server for the tests, which run it themselves. Importing this file only looks for one.
import fs from 'node:fs';
import { aptInstall, canUseApt } from './install.js';

const POLICY = '/usr/sbin/policy-rc.d';

export function findSshd() {
  return ['/usr/sbin/sshd', '/usr/bin/sshd', '/usr/local/sbin/sshd'].find((file) => fs.existsSync(file));
}

function install() {
  if (!canUseApt)
    return console.error('There is no sshd, so the tests in test/remote will fail. Install the OpenSSH server.');
  // Debian would start the service now and at each boot. The first file forbids the one, the second the other.
  const hadPolicy = fs.existsSync(POLICY);
  if (!hadPolicy) fs.writeFileSync(POLICY, '#!/bin/sh\nexit 101\n', { mode: 0o755 });
  try {
    fs.mkdirSync('/etc/ssh', { recursive: true });
    fs.writeFileSync('/etc/ssh/sshd_not_to_be_run', "Installed only for Afterturn's tests.\n");
    aptInstall('openssh-server', 'openssl');
  } finally {
    if (!hadPolicy) fs.rmSync(POLICY);
  }
}

if (fs.realpathSync(process.argv[1]) === import.meta.filename && !findSshd()) install();
