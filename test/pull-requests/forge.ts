// A loopback forge, with the real `gh` or `glab` signed in to it by a dummy token.
import { once } from 'node:events';
import fs from 'node:fs';
import type { AddressInfo } from 'node:net';
import os from 'node:os';
import path from 'node:path';
import { findForgeTool } from '../../scripts/ensure-forges.js';
import { AGENTS_PATH } from '../support/agents.ts';
import type { Host, HostOptions } from '../support/host.ts';
import { commitAll, git, inRepository, write } from '../workspace/repos.ts';
import { gitHub } from './github.ts';
import { gitLab } from './gitlab.ts';
import { PATH, Project, TOKEN } from './project.ts';

export type Kind = 'github' | 'gitlab';

const TOOLS = { github: 'gh', gitlab: 'glab' };
const QUIET = {
  GH_TELEMETRY: 'false',
  GH_NO_UPDATE_NOTIFIER: '1',
  GLAB_SEND_TELEMETRY: 'false',
  GLAB_CHECK_UPDATE: 'false',
};

/** Returns the project, and the options for a host whose folder is a clone of it. The caller must call `close`. */
export async function openForge(kind: Kind, options: HostOptions = {}) {
  const tool = findForgeTool(TOOLS[kind]);
  if (!tool) throw new Error(`There is no ${TOOLS[kind]}. Run \`node scripts/ensure-forges.js\`.`);
  const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'afterturn-')));
  const project = new Project(path.join(folder, 'project.git'));
  git(folder, 'init', '-q', '--bare', '-b', 'main', project.bare);
  // gh speaks plain HTTP only over a Unix socket.
  const socket = path.join(folder, 'forge');
  const server = kind === 'github' ? gitHub(project).listen(socket) : gitLab(project).listen(0, '127.0.0.1');
  await once(server, 'listening');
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
  function close() {
    server.close().closeAllConnections();
    fs.rmSync(folder, { recursive: true, force: true });
  }
  const config = { pullRequestPollSeconds: 0.3, ...options.config };
  return {
    project,
    close,
    options: inRepository({ 'sum.txt': '2\n', 'notes.txt': '' }, { ...options, config, setUp }),
  };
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
