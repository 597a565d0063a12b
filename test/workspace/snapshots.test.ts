import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { changesBetween, changesSince, describeChange, patchBetween } from '../../src/workspace/diff.ts';
import { findRepository } from '../../src/workspace/repository.ts';
import { obstructed, restore } from '../../src/workspace/restore.ts';
import { Snapshots } from '../../src/workspace/snapshots.ts';
import { scratchFolder } from '../support/scratch.ts';
import { commitAll, git, initRepository, read, write } from './repos.ts';

const sh = (cwd: string, script: string) => execFileSync('sh', ['-ec', script], { cwd, encoding: 'latin1' });
/** Every file's name, kind, permissions and content. */
const stateOf = (cwd: string) =>
  sh(cwd, `find . -name .git -prune -o -printf '%p %y %m %l\\n' -type f -exec cksum {} ';' | LC_ALL=C sort`);

async function snapshotsOf(cwd: string, dataFolder = scratchFolder()) {
  const snapshots = new Snapshots(await findRepository({ cwd }), dataFolder, 'thread', { dataFolder });
  const start = await snapshots.take({});
  return {
    snapshots,
    start,
    async changes() {
      const now = await snapshots.take({}, start);
      const changes = await changesBetween(snapshots.shadow, start.tree, now.tree, ['-M', '--numstat']);
      return {
        now,
        files: changes.map(describeChange),
        back: await changesBetween(snapshots.shadow, now.tree, start.tree),
      };
    },
  };
}

/** Git reads again whatever is as new as its index, which would hide what an index wrongly vouches for. */
function age(cwd: string) {
  sh(cwd, 'find . -name .git -prune -o -type f -exec touch -d "1 hour ago" {} +');
  git(cwd, 'status');
}

/** macOS refuses a name that is not UTF-8. */
const ODD_NAME = process.platform === 'darwin' ? 'odd' : `"$(printf 'bad\\377')"`;

test.each(['sha1', 'sha256'])('files come back exactly, whatever their names and kinds became (%s)', async (format) => {
  const cwd = scratchFolder();
  git(cwd, 'init', '-q', `--object-format=${format}`);
  sh(
    cwd,
    `mkdir folder linked; for f in file folder/a linked/a run secret ./-x ':(top)*' ${ODD_NAME}; do echo "$f" > "$f"; done
    chmod 755 run; chmod 600 secret; ln -s file link`,
  );
  commitAll(cwd);
  git(cwd, 'update-index', '--split-index');
  const before = stateOf(cwd);
  const { snapshots, changes } = await snapshotsOf(cwd);
  sh(
    cwd,
    `rm -r file folder link ./-x ':(top)*'; mkdir file; echo 1 > file/a; echo 2 > folder; echo 3 > link; echo 4 > secret
    mv linked moved; ln -s moved linked; chmod 644 run; echo 5 >> ${ODD_NAME}`,
  );
  const { back } = await changes();
  expect(obstructed(cwd, back)).toEqual(new Set());
  await restore(snapshots.shadow, back, cwd);
  expect(stateOf(cwd)).toBe(before);
});

test("converted, filtered and hidden files are taken as they are on disk, and none of the repository's programs runs", async () => {
  const [cwd, elsewhere] = [scratchFolder(), scratchFolder()];
  git(cwd, 'init', '-q');
  git(cwd, 'config', 'filter.up.clean', `touch ${elsewhere}/filter; tr a-z A-Z`);
  commitAll(cwd, {
    '.gitattributes': '*.crlf text\n*.up filter=up diff=up\n',
    'a.crlf': 'a\r\nb\r\n',
    'a.up': 'a\n',
    local: 'shared\n',
  });
  age(cwd);
  git(cwd, 'update-index', '--skip-worktree', 'local');
  write(cwd, { local: 'my own\n' });
  for (const key of ['core.fsmonitor', 'diff.external', 'diff.up.textconv'])
    git(cwd, 'config', key, `touch ${elsewhere}/${key};:`);
  write(cwd, { '.git/hooks/post-index-change': `#!/bin/sh\ntouch ${elsewhere}/hook` }, 0o755);
  fs.rmSync(path.join(elsewhere, 'filter'));
  const [before, index] = [stateOf(cwd), fs.readFileSync(path.join(cwd, '.git/index'))];

  const { snapshots, changes } = await snapshotsOf(cwd);
  sh(cwd, `printf 'c\\r\\n' >> a.crlf; echo b >> a.up; echo more >> local`);
  const { files, back } = await changes();
  expect(files.map((file) => [file.path, file.added, file.removed])).toEqual([
    ['a.crlf', 1, 0],
    ['a.up', 1, 0],
    ['local', 1, 0],
  ]);
  expect((await patchBetween(snapshots.review, files[1].before.id, files[1].after.id)).patch).toBe(
    '@@ -1 +1,2 @@\n a\n+b\n',
  );
  await snapshots.review.copyIndex();
  await snapshots.review.capture();
  await restore(snapshots.shadow, back, cwd);
  expect([stateOf(cwd), fs.readdirSync(elsewhere)]).toEqual([before, []]);
  expect(fs.readFileSync(path.join(cwd, '.git/index'))).toEqual(index);
});

test('an ignored file is never overwritten', async () => {
  const cwd = scratchFolder();
  write(cwd, { '.env': 'key' });
  initRepository(cwd, { '.gitignore': '.env\n*.log\n', out: 'a file' });
  const { changes } = await snapshotsOf(cwd);
  sh(cwd, `echo '*.log' > .gitignore; echo new > new; rm out; mkdir out; echo 1 > out/a.log`);
  const { back } = await changes();
  expect(obstructed(cwd, back)).toEqual(new Set(['out']));
});

test('a conflict, a repository within and a data folder within do not stop a snapshot', async () => {
  const cwd = scratchFolder();
  initRepository(cwd, { a: 'base\n' });
  git(cwd, 'switch', '-qc', 'other');
  commitAll(cwd, { a: 'other\n' });
  git(cwd, 'switch', '-q', 'main');
  commitAll(cwd, { a: 'main\n' });
  expect(() => git(cwd, 'merge', 'other')).toThrow();
  git(cwd, 'init', '-q', 'inner');
  const conflict = read(cwd, 'a');
  const { snapshots, changes } = await snapshotsOf(cwd, path.join(cwd, 'my data'));
  write(cwd, { a: 'resolved\n', 'inner/b': 'b' });
  const { files, back } = await changes();
  expect(files.map((file) => file.path)).toEqual(['a']);
  write(cwd, { promised: 'new\n' });
  git(cwd, 'add', '--intent-to-add', 'promised');
  await snapshots.review.copyIndex();
  await snapshots.review.capture();
  const uncommitted = await changesSince(snapshots.review, git(cwd, 'rev-parse', 'HEAD'));
  expect(uncommitted.map(describeChange)).toMatchObject([
    { path: 'a', change: 'edit' },
    { path: 'promised', change: 'add' },
  ]);
  await restore(snapshots.shadow, back, cwd);
  expect(read(cwd, 'a')).toBe(conflict);
});

test('a sparse, partial clone with a submodule has only its real changes, and fetches nothing', async () => {
  const [origin, cwd] = [scratchFolder(), scratchFolder()];
  initRepository(origin, { 'in/a': 'a\n', 'out/b': 'b\n' });
  git(origin, 'config', 'uploadpack.allowFilter', 'true');
  git(cwd, 'clone', '-q', '--filter=blob:none', '--sparse', `file://${origin}`, '.');
  git(cwd, 'sparse-checkout', 'set', '--sparse-index', 'in');
  git(cwd, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', origin, 'in/module');
  git(cwd, 'commit', '-qm', 'Add a module');
  const objects = stateOf(path.join(cwd, '.git/objects'));
  const { snapshots, changes } = await snapshotsOf(cwd);
  write(cwd, { 'in/a': 'changed\n' });
  commitAll(path.join(cwd, 'in/module'), { c: '' });
  expect((await changes()).files.map((file) => file.path)).toEqual(['in/a', 'in/module']);

  const { review } = snapshots;
  await review.copyIndex();
  await review.capture();
  const uncommitted = await changesSince(review, git(cwd, 'rev-parse', 'HEAD'), ['-M', '--numstat']);
  expect(uncommitted.map(({ after }) => after.path)).toEqual(['in/a', 'in/module']);
  expect(stateOf(path.join(cwd, '.git/objects'))).toBe(objects);
});
