// The real git, ssh-keygen, ssh and sshd, with nothing to answer a prompt.
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { startHost } from '../support/host.ts';
import { git, inRepository, read, write } from '../workspace/repos.ts';
import { openSshd } from './sshd.ts';

test('a commit is signed with an SSH key and pushed over SSH, and a key that cannot be used says why', async () => {
  const host = await startHost({}, inRepository({ 'a.txt': 'a\n' }, { start: false }));
  const far = await startHost({}, { start: false });
  onTestFinished((await openSshd(host, far)).close);
  await host.start();
  const { cwd, home } = host;
  const remote = path.join(far.home, 'remote.git');
  git(far.home, 'init', '-q', '--bare', remote);
  const signWith = (name: string, passphrase: string) => {
    const key = path.join(home, name);
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', passphrase, '-f', key]);
    write(home, { '.gitconfig': `[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n` });
  };
  const thread = await host.thread();
  const refusal = (words: RegExp) => ({ message: expect.stringMatching(words) });

  write(cwd, { 'a.txt': 'signed\n' });
  signWith('protected', 'a passphrase');
  await expect(thread.call('commit', { message: 'Sign' })).rejects.toMatchObject(refusal(/passphrase/));
  expect([git(cwd, 'log', '--format=%s'), git(cwd, 'status', '--short')]).toEqual(['Commit', ' M a.txt']);
  signWith('plain', '');
  await thread.call('commit', { message: 'Sign' });

  git(cwd, 'remote', 'add', 'origin', `locked:${remote}`);
  await expect(thread.call('push')).rejects.toMatchObject(refusal(/Permission denied \(publickey\)/));
  git(cwd, 'remote', 'set-url', 'origin', `stranger:${remote}`);
  await expect(thread.call('push')).rejects.toMatchObject(refusal(/Host key verification failed/));
  git(cwd, 'remote', 'set-url', 'origin', `box:${remote}`);
  expect(await host.cli(['push', thread.id])).toMatchObject({ code: 0 });

  write(far.home, { signers: `test@localhost ${read(home, 'plain.pub')}` });
  const verifying = `gpg.ssh.allowedSignersFile=${path.join(far.home, 'signers')}`;
  const arrived = git(remote, '-c', verifying, 'log', '-1', '--format=%H %G? %GS', 'main');
  expect(arrived).toBe(`${git(cwd, 'rev-parse', 'HEAD')} G test@localhost`);
});
