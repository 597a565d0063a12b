// A program in a real terminal: a tmux server of its own.
import { execFile } from 'node:child_process';
import path from 'node:path';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import type { Host } from './host.ts';

const PACE = { interval: 100 };

/** The screen says "exit CODE" when the program has ended. The server inherits the host's home, so it ends with the host. */
export async function runInTmux(host: Host, argv: string[]) {
  const socket = path.join(host.home, `tmux-${crypto.randomUUID().slice(0, 8)}`);
  const tmux = async (...args: string[]) => {
    const options = { env: { ...host.env, TMPDIR: host.home }, cwd: host.cwd };
    return (await promisify(execFile)('tmux', ['-u', '-f', '/dev/null', '-S', socket, ...args], options)).stdout;
  };
  const script = '"$@"; echo "exit $?"; sleep 600';
  await tmux('new-session', '-d', '-x', '140', '-y', '90', 'sh', '-c', script, 'sh', ...argv);
  const screen = () => tmux('capture-pane', '-p', '-J', '-S', '-');
  const shows = (text: string | RegExp) => expect.poll(screen, PACE).toMatch(text);
  return {
    screen,
    shows,
    hides: (text: string | RegExp) => expect.poll(screen, PACE).not.toMatch(text),
    press: (...keys: string[]) => tmux('send-keys', ...keys),
    /** Pasted, because agents take an Enter right after fast typing for a line break. */
    async enter(text: string, shown = text) {
      await tmux('set-buffer', text, ';', 'paste-buffer', '-p');
      await shows(shown);
      await tmux('send-keys', 'Enter');
    },
  };
}
