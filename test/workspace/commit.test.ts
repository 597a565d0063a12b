import fs from 'node:fs';
import path from 'node:path';
import { expect, test, vi } from 'vitest';
import { LIMITS } from '../../src/protocol/limits.ts';
import { pruneVersions } from '../../src/workspace/review-objects.ts';
import { startHost } from '../support/host.ts';
import { PATIENCE_MS } from '../support/patience.ts';
import { commitAll, git, initRepository, inRepository, PULL_REQUEST, read, withRemote, write } from './repos.ts';

const eventually = (check: () => void) => vi.waitFor(check, { timeout: PATIENCE_MS });
const refusal = (words: string, code = 'files_changed') => ({ code, message: expect.stringContaining(words) });

async function open(files = {}, options = {}) {
  const host = await startHost({}, inRepository(files, options));
  const { cwd } = host;
  const thread = await host.thread();
  const trust = () => host.client.call('setTrust', { cwd });
  return {
    host,
    cwd,
    thread,
    trust,
    preview: async () => (await thread.call('getDiff')).commit.previewId,
    commit: (more = {}) => thread.call('commit', { message: 'Work', ...more }),
    committed: () => git(cwd, 'diff-tree', '-r', '--name-status', 'HEAD^', 'HEAD').replaceAll('\t', ' ').split('\n'),
    status: () => git(cwd, 'status', '--short').split('\n').filter(Boolean),
    hook(name: string, script: string) {
      write(cwd, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755);
      return trust();
    },
  };
}

test('a commit holds what its preview listed, or is refused with what has changed', async () => {
  const { host, cwd, preview, commit, committed, status } = await open({ 'a.txt': 'a\n' });
  write(cwd, { 'a.txt': 'seen\n' });
  let previewId = await preview();
  write(cwd, { 'late.txt': 'unseen\n' });
  expect(await commit({ previewId })).toMatchObject({ paths: ['a.txt'] });
  expect([committed(), status()]).toEqual([['M a.txt'], ['?? late.txt']]);
  await expect(commit({ previewId })).rejects.toMatchObject(refusal('The latest commit went from'));

  const changes = [
    () => write(cwd, { 'late.txt': 'secret\n' }),
    () => fs.chmodSync(path.join(cwd, 'late.txt'), 0o755),
    () => {
      fs.rmSync(path.join(cwd, 'late.txt'));
      write(cwd, { 'late.txt/inner': '' });
    },
    () => fs.rmSync(path.join(cwd, 'late.txt'), { recursive: true }),
  ];
  for (const change of changes) {
    previewId = await preview();
    change();
    await expect(commit({ previewId })).rejects.toMatchObject(refusal('Changed since the list was made: late.txt'));
  }

  write(cwd, { 'large.bin': Buffer.alloc(LIMITS.snapshotFileBytes + 1), 'b.txt': '' });
  previewId = await preview();
  fs.appendFileSync(path.join(cwd, 'large.bin'), 'more');
  await expect(commit({ previewId })).rejects.toMatchObject(refusal('large.bin'));
  git(cwd, 'switch', '-qc', 'other');
  await expect(commit({ previewId, paths: ['b.txt'] })).rejects.toMatchObject(refusal('from main to other'));
  await expect(commit({ previewId: 'f'.repeat(40) })).rejects.toMatchObject(refusal('no preview'));

  const shown = await host.cli(['commit', '--preview']);
  expect(shown.stdout).toMatch(/^On other\nadd +b\.txt.*\nlarge +large\.bin/);
  write(cwd, { 'c.txt': '' });
  const made = await host.cli(['commit', '-m', 'Both', '--expect', shown.stderr.match(/--expect (\w+)/)[1]]);
  expect(made).toMatchObject({ code: 0, stderr: 'b.txt\nlarge.bin\n' });
  expect([committed(), status()]).toEqual([['A b.txt', 'A large.bin'], ['?? c.txt']]);
});

test('whatever the index holds, a commit equals the diff, and what was not chosen stays as it was', async () => {
  const names = [
    'notes.md',
    'old.md',
    'run.sh',
    'part.txt',
    'assumed',
    'skipped',
    'was-file',
    'was-folder/x',
    'undone',
  ];
  const { host, cwd, thread, commit, committed, status } = await open(
    Object.fromEntries(names.map((name) => [name, `${name}\n`])),
  );
  git(cwd, 'rm', '-q', '--cached', 'notes.md');
  git(cwd, 'update-index', '--assume-unchanged', 'assumed');
  git(cwd, 'update-index', '--skip-worktree', 'skipped');
  write(cwd, { 'part.txt': 'staged\n', undone: 'secret\n', 'meant.txt': 'meant\n' });
  git(cwd, 'add', 'part.txt', 'undone');
  git(cwd, 'add', '-N', 'meant.txt');
  for (const name of ['was-file', 'was-folder']) fs.rmSync(path.join(cwd, name), { recursive: true });
  write(cwd, { '.gitignore': 'notes.md\n', 'notes.md': 'secret\n', assumed: 'secret\n', skipped: 'secret\n' });
  write(cwd, { 'part.txt': 'more\n', undone: 'undone\n', 'was-file/y': 'y\n', 'was-folder': 'z\n', 'nested/n': '' });
  initRepository(path.join(cwd, 'nested'));
  fs.renameSync(path.join(cwd, 'old.md'), path.join(cwd, 'new.md'));
  fs.chmodSync(path.join(cwd, 'run.sh'), 0o755);
  fs.symlinkSync('nowhere', path.join(cwd, 'link'));

  await expect(commit({ paths: ['nested'] })).rejects.toMatchObject(refusal('not among', 'invalid_input'));
  await expect(commit({ paths: ['was-file/y'] })).rejects.toMatchObject(refusal('replaces was-file', 'invalid_input'));
  await commit({ paths: ['notes.md', './.gitignore', 'README.md', 'was-file'] });
  expect(committed()).toEqual(['A .gitignore', 'D notes.md', 'D was-file']);
  expect([read(cwd, 'notes.md'), git(cwd, 'show', ':part.txt')]).toEqual(['secret\n', 'staged']);
  expect(status()).toContain(' A meant.txt');

  const diff = await thread.call('getDiff');
  expect(diff.commit).toMatchObject({ branch: 'main', repositories: ['nested/'] });
  const inSubfolder = await host.thread({ cwd: path.join(cwd, 'was-file') });
  await inSubfolder.call('commit', { message: 'All' });
  const raw = git(cwd, 'diff-tree', '-r', '-M', 'HEAD^', 'HEAD').split('\n');
  expect(raw.map((line) => line.split(/\s/)).map((fields) => [fields.at(-1), fields[1], fields[3]])).toEqual(
    diff.files.map(({ path: file, after }) => [file, after?.mode ?? '000000', after?.id ?? '0'.repeat(40)]),
  );
  expect(git(cwd, 'log', '-p')).not.toContain('secret');
  expect(status()).toEqual(['MM undone', '?? nested/']);
  expect(git(cwd, 'ls-files', '-v', 'assumed', 'skipped')).toBe('h assumed\nS skipped');
});

test("the repository's own filters, line-end rules and signing apply to a commit", async () => {
  const { host, cwd, trust, preview, commit } = await open({ '.gitattributes': '*.key filter=hide\n*.txt text\n' });
  const signer = 'cat > /dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo SIGNED';
  write(host.home, { signer: `#!/bin/sh\n${signer}\n` }, 0o755);
  git(cwd, 'config', 'filter.hide.clean', 'tr a-z n-za-m');
  git(cwd, 'config', 'gpg.program', path.join(host.home, 'signer'));
  git(cwd, 'config', 'commit.gpgSign', 'true');
  await trust();
  write(cwd, { 'a.key': 'secret\n', 'b.txt': 'one\r\ntwo\r\n' });
  await commit({ previewId: await preview(), message: '#12 is no comment' });
  expect([git(cwd, 'show', 'HEAD:a.key'), git(cwd, 'show', 'HEAD:b.txt')]).toEqual(['frperg', 'one\ntwo']);
  expect(git(cwd, 'cat-file', 'commit', 'HEAD')).toMatch(/gpgsig SIGNED\n\n#12 is no comment$/);
  expect(git(cwd, 'diff-index', '--name-only', 'HEAD')).toBe('');
});

test('a hook can refuse a commit but not change it, and the index stays as it was', async () => {
  const { host, cwd, hook, commit, committed, status } = await open({ 'a.txt': 'a\n' });
  write(cwd, { 'a.txt': 'staged\n' });
  git(cwd, 'add', 'a.txt');
  write(cwd, { 'a.txt': 'untidy\n', 'secret.txt': '' });
  const index = fs.readFileSync(path.join(cwd, '.git/index'));
  const paths = ['a.txt'];

  await hook('pre-commit', 'echo "refused: $(git diff --cached --name-only)"; exit 1');
  await expect(commit({ paths })).rejects.toMatchObject({ code: 'git_failed', message: 'refused: a.txt' });
  await hook('pre-commit', 'git add --all');
  await expect(commit({ paths })).rejects.toMatchObject(refusal('A hook changed what was to be committed: secret.txt'));
  await hook('pre-commit', 'git branch other; git symbolic-ref HEAD refs/heads/other');
  await expect(commit({ paths })).rejects.toMatchObject(refusal('The branch changed'));
  await hook('pre-commit', 'echo tidy > a.txt; git add a.txt');
  await expect(commit({ paths })).rejects.toMatchObject(refusal('committed: a.txt'));
  expect(fs.readFileSync(path.join(cwd, '.git/index'))).toEqual(index);
  expect(git(cwd, 'rev-list', '--count', '--all')).toBe('1');

  await hook('commit-msg', 'printf "\\nChange-Id: 1\\n" >> "$1"');
  await commit({ paths });
  expect([committed(), status()]).toEqual([['M a.txt'], ['?? secret.txt']]);
  expect(git(cwd, 'log', '-1', '--format=%B')).toBe('Work\n\nChange-Id: 1');

  // What the user stages while the hooks run stays staged.
  await hook('pre-commit', 'echo mine > mine.txt; env -u GIT_INDEX_FILE git add mine.txt');
  await commit();
  expect([committed(), status()]).toEqual([['A secret.txt'], ['A  mine.txt']]);
  expect(leftovers(host)).toEqual([]);
});

test('the versions that a review keeps of a file that goes on changing are bounded, and the latest stay', async () => {
  const { host, cwd, thread } = await open();
  const versions = [];
  for (const content of ['one', 'two']) {
    write(cwd, { 'a.log': content });
    versions.push((await thread.call('getDiff')).files[0].after.id);
  }
  const [shared] = fs.readdirSync(host.paths.snapshots);
  const folder = path.join(host.paths.snapshots, shared, thread.view.id, 'review');
  fs.utimesSync(path.join(folder, 'objects', versions[0].slice(0, 2), versions[0].slice(2)), 0, 0);
  await pruneVersions(folder, 1000, 1);
  await expect(thread.call('getPatch', { after: versions[0] })).rejects.toThrow('Load the diff again');
  expect((await thread.call('getPatch', { after: versions[1] })).patch).toContain('+two');
});

function leftovers({ cwd, paths }): string[] {
  const names = [path.join(cwd, '.git'), paths.snapshots].flatMap((folder) =>
    fs.readdirSync(folder, { recursive: true }),
  );
  return names.map(String).filter((name) => /\.lock$|review.commit-/.test(name));
}

test('a commit whose daemon is killed during a hook finishes by itself, index and all', async () => {
  const { host, cwd, hook, commit, committed, status } = await open();
  await hook('pre-commit', 'touch ~/began; until [ -e ~/go ]; do sleep 0.05; done');
  write(cwd, { 'a.txt': 'a\n' });
  commit().catch(() => {});
  await eventually(() => expect(read(host.home, 'began')).toBe(''));
  await host.kill();
  write(host.home, { go: '' });
  await eventually(() => expect(leftovers(host)).toEqual([]));
  expect([committed(), status()]).toEqual([['A a.txt'], []]);
});

test('a merge is committed whole, and only once its conflicts are resolved, in a sparse checkout too', async () => {
  const { cwd, thread, preview, commit, status } = await open({ 'in/a': 'a\n', 'out/b': 'b\n' });
  git(cwd, 'switch', '-qc', 'side');
  commitAll(cwd, { 'in/a': 'side\n', 'out/b': 'side\n' });
  git(cwd, 'switch', '-q', 'main');
  commitAll(cwd, { 'in/a': 'main\n' });
  git(cwd, 'sparse-checkout', 'set', '--sparse-index', 'in');
  write(cwd, { mine: '' });
  const beforeMerge = await preview();
  expect(() => git(cwd, 'merge', 'side')).toThrow();
  await expect(commit()).rejects.toThrow('in conflict');
  write(cwd, { 'in/a': 'both\n' });
  git(cwd, 'add', 'in/a');
  await expect(commit({ previewId: beforeMerge })).rejects.toMatchObject(refusal('A merge was started'));
  expect((await thread.call('getDiff')).commit.operation).toBe('merge');
  await expect(commit({ paths: ['in'] })).rejects.toThrow('must also include out/b');
  await commit({ paths: ['in', 'out'] });
  expect([git(cwd, 'show', 'HEAD^2:in/a'), git(cwd, 'show', 'HEAD:out/b'), status()]).toEqual([
    'side',
    'side',
    ['?? mine'],
  ]);

  git(cwd, 'switch', '-q', '--detach');
  expect((await thread.call('getDiff')).commit.branch).toBeUndefined();
  await commit();
  git(cwd, 'switch', '-q', '--orphan', 'unborn');
  await expect(commit()).rejects.toMatchObject({ code: 'git_off' });
});

test('a push goes to the push remote, and sends only what was shown', async () => {
  const { host, cwd, thread, trust } = await open({}, { setUp: withRemote });
  const refsOf = (remote: string) => git(host.home, '-C', remote, 'for-each-ref', '--format=%(refname:short)');
  const state = () => host.client.call('getRepository', { cwd });
  git(host.home, 'clone', '-q', '--bare', 'remote.git', 'upstream.git');
  git(cwd, 'remote', 'add', '-f', 'upstream', path.join(host.home, 'upstream.git'));
  git(cwd, 'switch', '-qc', 'fix', 'upstream/main');
  commitAll(cwd, { 'a.txt': '' });
  const shown = await state();
  expect(shown).toMatchObject({
    remote: 'origin',
    unpushed: 1,
    commits: [{ id: git(cwd, 'rev-parse', 'HEAD'), subject: 'Commit' }],
  });

  const { previewId } = shown;
  git(cwd, 'config', 'remote.pushDefault', 'upstream');
  await expect(thread.call('push', { previewId })).rejects.toMatchObject(refusal('to upstream'));
  git(cwd, 'config', '--unset', 'remote.pushDefault');
  git(cwd, 'commit', '-q', '--allow-empty', '-m', 'Unseen');
  await expect(thread.call('createPullRequest', { previewId })).rejects.toMatchObject(refusal('"Unseen"'));
  expect(refsOf('remote.git')).toBe('main');

  git(cwd, 'config', 'push.followTags', 'true');
  git(cwd, 'tag', '-am', 'Private', 'private');
  const { stdout, stderr } = await host.cli(['push', '--preview']);
  expect(stdout).toMatch(/^2 commits of fix to origin.*remote\.git\n\w+ Unseen\n/);
  expect(await host.cli(['push', '--expect', stderr.match(/--expect (\w+)/)[1]])).toMatchObject({ code: 0 });
  expect([refsOf('remote.git'), refsOf('upstream.git')]).toEqual(['fix\nmain', 'main']);

  write(host.home, { ssh: '#!/bin/sh\ncd; exec git receive-pack remote.git\n' }, 0o755);
  write(host.home, { 'gh-view': JSON.stringify(PULL_REQUEST) });
  git(cwd, 'config', 'core.sshCommand', path.join(host.home, 'ssh'));
  git(cwd, 'remote', 'set-url', 'origin', 'https://me:token@forge.test/me/project.git');
  expect((await state()).url).toBe('https://forge.test/me/project.git');
  git(cwd, 'remote', 'set-url', 'origin', 'git@forge.test:me/project.git');
  git(cwd, 'remote', 'set-url', 'upstream', 'https://forge.test/team/project.git');
  await trust();
  await thread.call('createPullRequest');
  expect(read(host.home, 'gh-calls')).toContain('pr create --fill --head=me:fix\n');
});
