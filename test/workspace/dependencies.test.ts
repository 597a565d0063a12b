// Which trees are cloned, and that nothing in a clone leads back into the project.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { installsDependencies } from '../../src/daemon/worktrees/setups.ts';
import { cloneDependencies } from '../../src/workspace/dependencies/clone.ts';
import { installed, manifest, NPM_PROJECT } from './packages.ts';
import { git, initRepository, read, write } from './repos.ts';

function projectWith(committed: object, ignored: Record<string, string>) {
  const home = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'dependencies-')));
  onTestFinished(() => fs.rmSync(home, { recursive: true }));
  const [project, worktree] = [path.join(home, 'project'), path.join(home, 'deep/worktree')];
  write(project, ignored);
  initRepository(project, { '.gitignore': 'node_modules\n', ...committed });
  git(project, 'worktree', 'add', '-q', worktree);
  const { signal } = new AbortController();
  return {
    home,
    project,
    worktree,
    clone: () => cloneDependencies({ project, worktree, cwd: worktree, signal, env: {} }),
  };
}

test('a workspace is cloned without caches, shared inodes, or links and paths into the project', async () => {
  const packages = {
    'node_modules/a': { version: '1.0.0' },
    'node_modules/fsevents': { version: '2.0.0', optional: true },
    'node_modules/ui': { link: true },
    'packages/ui/node_modules/a': { version: '2.0.0' },
  };
  const { home, project, worktree, clone } = projectWith(
    { ...NPM_PROJECT, 'package-lock.json': JSON.stringify({ packages }), 'packages/ui/package.json': '{}' },
    { ...installed(), 'packages/ui/node_modules/a/package.json': manifest('a', '2.0.0'), 'node_modules/.vite/x': '' },
  );
  write(home, { 'sibling/index.js': 'sibling' });
  write(project, { 'node_modules/.bin/a': `NODE_PATH="${project}/node_modules:${project}-other"` }, 0o755);
  fs.symlinkSync(path.join(project, 'packages/ui'), path.join(home, 'global-link'));
  const links = {
    ui: '../packages/ui',
    absolute: path.join(project, 'packages/ui'),
    linked: '../../global-link',
    outside: '../../sibling',
  };
  for (const [name, target] of Object.entries(links)) fs.symlinkSync(target, path.join(project, 'node_modules', name));

  expect(await clone()).toEqual({ status: 'cloned' });
  const inCopy = (name: string) => path.join(worktree, 'node_modules', name);
  const ui = path.join(worktree, 'packages/ui');
  expect(Object.keys(links).map((name) => fs.realpathSync(inCopy(name)))).toEqual([ui, ui, ui, `${home}/sibling`]);
  expect(read(worktree, 'node_modules/.bin/a')).toBe(`NODE_PATH="${worktree}/node_modules:${project}-other"`);
  expect([fs.statSync(inCopy('.bin/a')).mode & 0o777, fs.statSync(inCopy('a/index.js')).nlink]).toEqual([0o755, 1]);
  expect([read(ui, 'node_modules/a/package.json'), fs.existsSync(inCopy('.vite'))]).toEqual([
    manifest('a', '2.0.0'),
    false,
  ]);
  expect([fs.readdirSync(path.dirname(worktree)), git(worktree, 'status', '-s')]).toEqual([['worktree'], '']);
});

const TOP = { 'package.json': NPM_PROJECT['package.json'] };
const LOCKS = {
  'npm ci': { 'package-lock.json': JSON.stringify({ dependencies: { a: { version: '1.0.0' } } }) },
  'yarn install --frozen-lockfile': { 'yarn.lock': 'a@^1.0.0, a@1:\n  version "1.0.0"\n' },
  'yarn install --immutable': { 'yarn.lock': '\n__metadata:\n  version: 8\n\n"a@npm:^1.0.0":\n  version: 1.0.0\n' },
  'bun install --frozen-lockfile': { 'bun.lock': '{\n  "packages": {\n    "a": ["a@1.0.0", "", {}, ""],\n  }\n}' },
};

test.each(Object.entries(LOCKS))('a tree that departs from its lockfile is left to %s', async (install, lock) => {
  const { project, worktree, clone } = projectWith({ ...TOP, ...lock }, installed('1.1.0'));
  expect(await clone()).toEqual({
    status: 'missing',
    install,
    reason: expect.stringContaining('another version of a'),
  });
  fs.rmSync(path.join(project, 'node_modules/a'), { recursive: true });
  expect((await clone()).reason).toContain('a is missing');
  expect(fs.existsSync(path.join(worktree, 'node_modules'))).toBe(false);
  write(project, installed());
  expect(await clone()).toEqual({ status: 'cloned' });
});

test("pnpm's tree is cloned only if it was installed from the same lockfile and manifest", async () => {
  const lock = 'lockfileVersion: 9\na: 1\n';
  const { project, clone } = projectWith({ ...TOP, 'pnpm-lock.yaml': lock }, installed());
  expect(await clone()).toMatchObject({ install: 'pnpm install --frozen-lockfile' });
  write(project, { 'node_modules/.pnpm/lock.yaml': lock, 'pnpm-lock.yaml': `${lock}b: 1\n` });
  expect((await clone()).reason).toBe('pnpm-lock.yaml is not the same as in the project.');
  write(project, { 'pnpm-lock.yaml': lock, 'package.json': '{}' });
  expect((await clone()).reason).toBe('package.json is not the same as in the project.');
  write(project, TOP);
  expect(await clone()).toEqual({ status: 'cloned' });
});

test('without a committed lockfile, a tree is cloned if the manifest allows it', async () => {
  const example = { 'examples/one/package.json': '{}', 'examples/one/package-lock.json': '{}' };
  const { project, worktree, clone } = projectWith({ ...TOP, ...example }, installed('2.0.0'));
  expect(await clone()).toEqual({
    status: 'missing',
    install: 'npm install',
    reason: "The project's node_modules does not match package.json: another version of a is installed.",
  });
  fs.rmSync(path.join(project, 'node_modules/a'), { recursive: true });
  expect((await clone()).reason).toContain('a is missing');
  write(project, { ...installed('1.4.0'), 'package.json': '{}' });
  expect((await clone()).reason).toBe('package.json is not the same as in the project.');
  write(project, { 'package.json': JSON.stringify({ ...JSON.parse(TOP['package.json']), version: '2.0.0' }) });
  expect(await clone()).toEqual({ status: 'cloned' });
  expect(read(worktree, 'node_modules/a/package.json')).toBe(manifest('a', '1.4.0'));
});

test('each part of a repository is cloned or proposed by itself, and fixtures are left out', async () => {
  const inWeb = (files: object) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [`web/${name}`, text]));
  const { worktree, clone } = projectWith(
    { ...inWeb(NPM_PROJECT), 'my api/uv.lock': '', 'test/fixtures/Gemfile.lock': '' },
    inWeb(installed()),
  );
  expect(await clone()).toEqual({ status: 'missing', install: "(cd './my api' && uv sync --frozen)" });
  expect(read(worktree, 'web/node_modules/a/index.js')).toBeDefined();
});

test('a setup command that installs is told from one that needs the dependencies', () => {
  const commands = [
    'npm ci',
    'cp x . && pnpm i',
    'yarn',
    'ln -s $P/node_modules .',
    'yarn build',
    'node_modules/.bin/x',
  ];
  expect(commands.map(installsDependencies)).toEqual([true, true, true, true, false, false]);
  expect(['cd docs && npm ci', 'npm ci && cd docs && npm ci'].map(installsDependencies)).toEqual([false, true]);
  expect(['npm install -g pnpm', 'npm i --global pnpm && pnpm install'].map(installsDependencies)).toEqual([
    false,
    true,
  ]);
});
