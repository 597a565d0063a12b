// Machines whose Node comes from a version manager. The folders have each manager's layout; no manager itself is run.
import { exec } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { bridgeCommand, foundIn } from '../../src/daemon/machines/far-search.ts';
import { faultOfExit } from '../../src/daemon/machines/reach.ts';
import { BIN } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { twoMachines } from './rig.ts';
import { script } from './sshd.ts';

const NVM = '.nvm/versions/node/v22.1.0/bin';
/** As in Debian's own `.bashrc`, above the lines that installers add. */
const ONLY_INTERACTIVE = 'case $- in *i*) ;; *) return;; esac\n';
const shell = (line: string, env: object) => promisify(exec)(line, { env }).catch((failure) => failure);

/** A home whose shells find an old Node, which hides any that this machine has. */
function homeWithOldNode(home = fs.realpathSync(scratchFolder())) {
  const old = path.dirname(script(path.join(home, 'old/node'), 'echo v18.19.0'));
  const PATH = `${old}:/usr/bin:/bin`;
  fs.writeFileSync(path.join(home, '.profile'), `export PATH='${PATH}'\n`);
  const search = (program?: string) => shell(bridgeCommand(program), { HOME: home, SHELL: '/bin/bash', PATH });
  function install(folder: string, { hasNode = true } = {}) {
    if (hasNode) script(path.join(home, folder, 'node'), 'echo v22.1.0');
    return script(path.join(home, folder, 'afterturn'), 'echo "$1 on $(node -v)"');
  }
  return { home, PATH, search, install };
}

test.each([
  NVM,
  '.local/share/fnm/node-versions/v22.1.0/installation/bin',
  'Library/Application Support/fnm/node-versions/v22.1.0/installation/bin',
  '.volta/bin',
  '.asdf/installs/nodejs/22.1.0/bin',
  '.local/share/mise/installs/node/22.1.0/bin',
])('Afterturn is found in ~/%s, though no shell has that on its PATH', async (folder) => {
  const { search, install } = homeWithOldNode();
  const program = install(folder);
  const { stdout, stderr } = await search();
  expect([stdout, foundIn(stderr)]).toEqual(['bridge on v22.1.0\n', { node: path.dirname(program), program }]);
});

test("an interactive shell's choice comes first, even if it asks a question, and a given path gets a Node", async () => {
  const { home, search, install } = homeWithOldNode();
  const chosen = install('elsewhere/bin');
  install(NVM);
  const rc = `${ONLY_INTERACTIVE}printf 'Update? '; read answer; export PATH="$HOME/elsewhere/bin:$PATH"\n`;
  fs.writeFileSync(path.join(home, '.bashrc'), rc);
  expect(foundIn((await search()).stderr).program).toBe(chosen);

  install('own', { hasNode: false });
  for (const program of [`~/${NVM}/afterturn`, '~/own/afterturn'])
    expect((await search(program)).stdout).toBe('bridge on v22.1.0\n');
});

test('without a Node that will do, the advice is about Node and not about --program', async () => {
  const { code, stderr } = await homeWithOldNode().search();
  const { message } = faultOfExit({ ssh: 'box' }, code, stderr);
  expect(message).toMatch(/^afterturn: not found\nAfterturn needs Node 20.19/);
  expect(message).not.toContain('--program');

  const reach = { command: ['docker', 'exec', '-i', 'box'], program: '/opt/afterturn' };
  expect(faultOfExit(reach, 127, '/usr/bin/env: ‘node’: No such file or directory\n').message).toContain('env PATH=');
});

test('over ssh, the advised command installs with the npm of nvm, and then the machine is added', async () => {
  const { near, far } = await twoMachines();
  const { PATH } = homeWithOldNode(far.home);
  const bin = path.join(far.home, NVM);
  // It links the built program, as npm would the unpacked one.
  script(
    path.join(bin, 'npm'),
    `[ "$1" = install ] && tar -tzf "$3" ./package.json && rm "$3" && ln -s '${BIN}' '${bin}/afterturn'`,
  );
  fs.symlinkSync(process.execPath, path.join(bin, 'node'));
  fs.writeFileSync(path.join(far.home, '.bashrc'), `cd; PATH='${PATH}'\n${ONLY_INTERACTIVE}PATH='${bin}':$PATH\n`);

  const refusal = await near.client.call('addMachine', { name: 'work', ssh: 'box' }).catch((error) => error);
  const [, advised] = /run:\n`(.*)`$/.exec(refusal.message);
  expect(await shell(advised, near.env)).toMatchObject({ stdout: './package.json\n' });
  expect(await near.client.call('addMachine', { name: 'work', ssh: 'box' })).toMatchObject({ state: 'connected' });
});
