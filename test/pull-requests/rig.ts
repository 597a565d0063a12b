// A host whose project is on a loopback forge, with the real `gh` or `glab` signed in to it by a dummy token.
import { once } from 'node:events';
import fs from 'node:fs';
import type { AddressInfo } from 'node:net';
import path from 'node:path';
import { onTestFinished } from 'vitest';
import { findForgeTool } from '../../scripts/ensure-forges.js';
import type { Plays } from '../../src/scripted/model.ts';
import { AGENTS_PATH } from '../support/agents.ts';
import { type Host, type HostOptions, startHost } from '../support/host.ts';
import { scratchFolder } from '../support/scratch.ts';
import { commitAll, git, inRepository, write } from '../workspace/repos.ts';
import { gitHub } from './github.ts';
import { gitLab } from './gitlab.ts';
import { PATH, Project, TOKEN } from './project.ts';

export const KINDS = ['github', 'gitlab'] as const;
export type Kind = (typeof KINDS)[number];

const TOOLS = { github: 'gh', gitlab: 'glab' };
const QUIET = {
  GH_TELEMETRY: 'false',
  GH_NO_UPDATE_NOTIFIER: '1',
  GLAB_SEND_TELEMETRY: 'false',
  GLAB_CHECK_UPDATE: 'false',
};

/** Returns the project, and the options for a host whose folder is a clone of it. */
export async function startForge(kind: Kind, options: HostOptions = {}) {
  const tool = findForgeTool(TOOLS[kind]);
  if (!tool) throw new Error(`There is no ${TOOLS[kind]}. Run \`node scripts/ensure-forges.js\`.`);
  const folder = scratchFolder();
  const project = new Project(path.join(folder, 'project.git'));
  git(folder, 'init', '-q', '--bare', '-b', 'main', project.bare);
  // gh speaks plain HTTP only over a Unix socket.
  const socket = path.join(folder, 'forge');
  const server = kind === 'github' ? gitHub(project).listen(socket) : gitLab(project).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close().closeAllConnections());
  const { port } = server.address() as AddressInfo;

  function setUp(place) {
    const { home, cwd } = place;
    const config = {
      '.config/gh/config.yml': `version: "1"\nhttp_unix_socket: ${socket}\n`,
      '.config/gh/hosts.yml': kind === 'github' ? `github.test:\n  user: me\n  oauth_token: ${TOKEN}\n` : '',
      '.config/glab-cli/config.yml': `hosts:\n  gitlab.test:\n    token: ${TOKEN}\n    api_host: 127.0.0.1:${port}\n    api_protocol: http\n`,
    };
    write(home, config, 0o600);
    // Git's own programs serve the repository, in place of a connection.
    write(
      home,
      {
        'bin/git-ssh': `#!/bin/sh\nfor last; do :; done\nexec git $(echo "$last" | sed 's/^git-//; s/ .*//') '${project.bare}'\n`,
      },
      0o755,
    );
    fs.symlinkSync(tool, path.join(home, 'bin', TOOLS[kind]));
    git(cwd, 'remote', 'add', 'origin', `git@${kind}.test:${PATH}.git`);
    pushFrom(project, cwd, 'main');
    const env = {
      ...options.setUp?.(place),
      GIT_SSH_COMMAND: path.join(home, 'bin/git-ssh'),
      GIT_SSH_VARIANT: 'simple',
    };
    return { ...env, ...QUIET, PATH: `${path.join(home, 'bin')}${path.delimiter}${AGENTS_PATH}` };
  }
  const config = { pullRequestPollSeconds: 0.3, ...options.config };
  return { project, options: inRepository({ 'sum.txt': '2\n', 'notes.txt': '' }, { ...options, config, setUp }) };
}

/** Pushes as a person in a terminal would. */
export function pushFrom({ bare }: Project, cwd: string, branch: string): void {
  git(cwd, 'push', '-q', bare, `HEAD:refs/heads/${branch}`);
  git(cwd, 'update-ref', `refs/remotes/origin/${branch}`, 'HEAD');
}

/** A thread in a worktree whose branch someone has pushed with a wrong sum, and opened a pull request for. */
export async function redThread(host: Host, project: Project, input = {}) {
  const thread = await host.thread({ worktree: true, branch: 'sum', ...input });
  const { cwd } = thread.view;
  commitAll(cwd, { 'sum.txt': '3\n' });
  pushFrom(project, cwd, 'sum');
  const pull = project.open('sum');
  await thread.until(({ pullRequest }) => pullRequest?.checks.length);
  return { thread, cwd, pull };
}

export async function startRed(kind: Kind, plays: Plays = {}, more: HostOptions = {}, input = {}) {
  const { project, options } = await startForge(kind, more);
  const host = await startHost(plays, options);
  return { host, project, ...(await redThread(host, project, input)) };
}

export const progressOf = ({ tasks }) => tasks.findLast(({ trigger }) => trigger)?.progress ?? '';

export async function newsOf(host: Host): Promise<string[]> {
  const { notifications } = await host.client.call('listNotifications');
  return notifications
    .filter(({ kind }) => kind === 'pull_request')
    .sort((a, b) => a.id - b.id)
    .map(({ text }) => text.replace('Pull request: ', ''));
}
