// Worktree threads whose files the test writes itself, so that most merges need no agent.
import fs from 'node:fs';
import path from 'node:path';
import type { Plays } from '../../src/scripted/model.ts';
import { type Host, type HostOptions, startHost } from '../support/host.ts';
import { git, inRepository, write } from '../workspace/repos.ts';

export const startProject = (files = {}, plays: Plays = {}, more?: HostOptions) =>
  startHost(plays, inRepository({ 'a.txt': 'a\n', '.gitignore': '*.local\n', ...files }, more));

export async function worktreeWith(host: Host, title: string, files = {}, more = {}) {
  const thread = await host.thread({ worktree: true, title, branch: title, ...more });
  const { root } = thread.view.worktree;
  write(root, files);
  const ended = async ({ id }) => (await thread.until(({ merge }) => merge?.id === id && merge.endedAt)).merge;
  return Object.assign(thread, {
    root,
    mergeEnded: ended,
    merge: async (input = {}) => ended(await thread.call('merge', input)),
    update: async (input = {}) => ended(await thread.call('updateFromBase', input)),
    inState: (state: string) => thread.until(({ merge }) => merge?.state === state),
  });
}

/** Everything in a checkout that a refused merge must leave as it was. */
export function stateOf(root: string) {
  const names = fs
    .readdirSync(root, { recursive: true, encoding: 'utf8' })
    .filter((name) => !/^\.git(\/|$)/.test(name));
  const contentOf = (file: string) => (fs.statSync(file).isDirectory() ? '/' : fs.readFileSync(file, 'latin1'));
  return {
    head: git(root, 'rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD'),
    index: git(root, 'ls-files', '--stage'),
    status: git(root, '--no-optional-locks', 'status', '--porcelain'),
    files: Object.fromEntries(names.map((name) => [name, contentOf(path.join(root, name))])),
  };
}

/** A shell command that waits while `~/hold` exists, and makes `~/held` when it does. */
export const HOLD = 'while [ -e ~/hold ]; do touch ~/held; sleep 0.05; done';

export function holding({ home }: Host) {
  const [hold, held] = [path.join(home, 'hold'), path.join(home, 'held')];
  fs.rmSync(held, { force: true });
  fs.writeFileSync(hold, '');
  return { isReached: () => fs.existsSync(held), release: () => fs.rmSync(hold) };
}

export function addHook({ cwd }: Host, name: string, script: string): void {
  write(cwd, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755);
}
