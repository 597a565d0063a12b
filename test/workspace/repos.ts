// Real repositories for the test host's folder.
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { type Gate, say, shell, tool, use } from '../../src/scripted/steps.ts';
import type { HostOptions } from '../support/host.ts';

export const IDENTITY = {
  GIT_AUTHOR_NAME: 'Test',
  GIT_AUTHOR_EMAIL: 'test@localhost',
  GIT_COMMITTER_NAME: 'Test',
  GIT_COMMITTER_EMAIL: 'test@localhost',
};

export function git(cwd: string, ...args: string[]): string {
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', ...IDENTITY };
  return execFileSync('git', args, { cwd, env, encoding: 'utf8', stdio: 'pipe', maxBuffer: 1e8 }).trimEnd();
}

export function write(cwd: string, files: Record<string, string | Buffer>, mode?: number): void {
  for (const [name, content] of Object.entries(files)) {
    fs.mkdirSync(path.dirname(path.join(cwd, name)), { recursive: true });
    fs.writeFileSync(path.join(cwd, name), content, { mode });
  }
}

export const read = (cwd: string, name: string) =>
  fs.existsSync(path.join(cwd, name)) ? fs.readFileSync(path.join(cwd, name), 'utf8') : undefined;

export function commitAll(cwd: string, files: Record<string, string | Buffer> = {}): void {
  write(cwd, files);
  git(cwd, 'add', '--all');
  git(cwd, 'commit', '-qm', 'Commit');
}

export function initRepository(cwd: string, files = {}): void {
  git(cwd, 'init', '-qb', 'main');
  commitAll(cwd, files);
}

/** Makes a repository at `origin`, and commits it as a submodule. */
export function addSubmodule(cwd: string, name: string, origin: string): void {
  write(origin, { 'lib.txt': 'lib' });
  initRepository(origin);
  git(cwd, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', origin, name);
  commitAll(cwd);
}

/** A host whose folder is a repository with these files committed, and whose Claude asks nothing. */
export function inRepository(files = {}, more: HostOptions = {}): HostOptions {
  return {
    ...more,
    setUp(place) {
      initRepository(place.cwd, files);
      const permissions = { allow: ['Bash', 'Write', 'Edit'] };
      write(place.home, { '.claude/settings.json': JSON.stringify({ permissions }) });
      return { ...IDENTITY, ...more.setUp?.(place) };
    },
  };
}

/** A program in front of the real ones. Returns the PATH that finds it. */
export function standIn(home: string, name: string, script: string) {
  write(home, { [`bin/${name}`]: `#!/bin/sh\n${script}\n` }, 0o755);
  return { PATH: [path.join(home, 'bin'), path.dirname(process.execPath), '/usr/bin', '/bin'].join(':') };
}

/** A local bare remote, and a `gh` that records its calls and answers from files in the home folder. */
export function withRemote({ home, cwd }) {
  git(home, 'init', '-q', '--bare', 'remote.git');
  git(cwd, 'remote', 'add', 'origin', path.join(home, 'remote.git'));
  git(cwd, 'push', '-qu', 'origin', 'main');
  return standIn(
    home,
    'gh',
    `echo "$@" >> ~/gh-calls
if [ -f ~/gh-fails ]; then cat ~/gh-fails >&2; exit 1; fi
if [ "$2" = create ]; then cat > ~/gh-body; echo ${PULL_REQUEST.url}; exit; fi
if [ "$1" = api ]; then cat > /dev/null; printf 'HTTP/2.0 200 OK\\n\\n'; cat ~/gh-view; fi`,
  );
}

const pageOf = (...nodes: object[]) => ({ nodes, pageInfo: { hasNextPage: false } });
const contexts = pageOf(
  { id: 'a', name: 'unit', conclusion: 'FAILURE', detailsUrl: 'https://forge.test/1' },
  { id: 'b', name: 'lint', conclusion: null, detailsUrl: 'javascript:void 0' },
  { id: 'c', context: 'deploy', state: 'SUCCESS', targetUrl: '' },
);
const pullRequest = {
  url: 'https://forge.test/team/project/pull/7',
  number: 7,
  title: 'Greet',
  state: 'OPEN',
  headRefOid: 'abc',
  commits: pageOf({ commit: { oid: 'abc', statusCheckRollup: { contexts } } }),
  comments: pageOf(),
  reviews: pageOf(),
  reviewThreads: pageOf(),
};
/** What that `gh` answers to every query. The tests in test/pull-requests use the real one. */
export const PULL_REQUEST = {
  url: pullRequest.url,
  data: { r0: { pullRequest, pullRequests: pageOf() }, repository: { pullRequest } },
};

/** Plays. */
export const runs = (command: string) => [use(shell(command)), say('Done.')];
export const writes = (name: string, content: string) => [
  use(tool('Write', { file_path: name, content })),
  say('Done.'),
];

/** Sends a message, and returns its turn once that has ended. */
export async function turnOf(thread, text: string) {
  const count = thread.view.turns.length + 1;
  await thread.send(text);
  return (await thread.ended(count)).turns[count - 1];
}

/** Lets the agent past `held` only once the turn's first snapshot is taken, so that no edit can beat it. */
export async function begin(thread, text: string, held: Gate): Promise<string> {
  const count = thread.view.turns.length + 1;
  await thread.send(text);
  const { id } = (await thread.until(({ turns }) => turns.length === count)).turns.at(-1);
  await thread.call('getDiff', { turn: id });
  held.open();
  return id;
}

export const listed = ({ files }) => files.map(({ change, path: file }) => `${change} ${file}`);
