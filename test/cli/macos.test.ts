// The code for macOS, run on this system. The stand-in for launchctl gives the words and codes that users have reported.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { signInAdvice } from '../../src/agents/claude/translate/outcome.ts';
import { serviceFor } from '../../src/cli/service/manager.ts';
import { nodePath } from '../../src/system/node-path.ts';
import { dataPaths } from '../../src/system/paths.ts';
import { scratchFolder } from '../support/scratch.ts';
import { linesIn, pretendToBeOn } from '../support/stand-ins.ts';

test("Homebrew's Node is named by the link that an upgrade keeps", () => {
  const prefix = scratchFolder();
  const versioned = path.join(prefix, 'Cellar/node@22/22.11.0_1/bin/node');
  fs.mkdirSync(path.dirname(versioned), { recursive: true });
  fs.writeFileSync(versioned, '');
  expect(nodePath(versioned)).toBe(versioned);
  fs.mkdirSync(path.join(prefix, 'opt'));
  fs.symlinkSync('../Cellar/node@22/22.11.0_1', path.join(prefix, 'opt/node@22'));
  expect(nodePath(versioned)).toBe(path.join(prefix, 'opt/node@22/bin/node'));
});

test('the service is loaded once launchd has let go of the old one, and by a start that finds it unloaded', async () => {
  const launchctl = `echo $1 >> ~/calls; case $1 in
    bootstrap) [ $(grep -c bootstrap ~/calls) -gt 2 ] || { echo 'Bootstrap failed: 5: Input/output error' >&2; exit 5; } ;;
    kickstart) echo 'Could not find service' >&2; exit 113 ;;
  esac`;
  const home = pretendToBeOn('darwin', { launchctl });
  const service = serviceFor(dataPaths(home));
  await service.register();
  await service.start();
  expect(linesIn(home, 'calls').join(' ')).toBe('bootout bootstrap bootstrap bootstrap kickstart bootstrap');
});

test('with nobody logged in at the screen, the install says so', async () => {
  const launchctl = "echo 'Bootstrap failed: 125: Domain does not support specified action' >&2; exit 125";
  const home = pretendToBeOn('darwin', { launchctl });
  await expect(serviceFor(dataPaths(home)).register()).rejects.toThrow(/125: Domain.*\nLog in at this Mac's screen/);
});

test('over SSH, the advice to sign in names the locked Keychain', () => {
  pretendToBeOn('darwin');
  for (const name of ['SSH_CONNECTION', 'SSH_TTY']) vi.stubEnv(name, '');
  expect(signInAdvice('claude auth login')).not.toContain('Keychain');
  vi.stubEnv('SSH_CONNECTION', '127.0.0.1 50000 127.0.0.1 22');
  expect(signInAdvice('claude auth login')).toMatch(/Keychain locked.*afterturn service install/);
});
