// Runs the built command line while a test talks to it: through pipes, or on a real pseudo-terminal.
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { BIN, type Host } from '../support/host.ts';

export const KEY = { enter: '\r', down: '\x1b[B', escape: '\x1b', ctrlC: '\x03', ctrlD: '\x04' };

/** Waits until `read()` holds the text, and fails with what it holds if the command ends first. */
function waiter(read: () => string) {
  const changes = new EventEmitter();
  let hasEnded = false;
  onTestFinished(({ task }) => {
    if (task.result?.state === 'fail') console.error(`--- output\n${read().slice(-4000)}`);
  });
  return {
    changed: () => changes.emit('change'),
    ended() {
      hasEnded = true;
      changes.emit('change');
    },
    async until(wanted: string | RegExp | ((text: string) => boolean)) {
      const test = (text: string) =>
        typeof wanted === 'function'
          ? wanted(text)
          : typeof wanted === 'string'
            ? text.includes(wanted)
            : wanted.test(text);
      while (!test(read())) {
        if (hasEnded) throw new Error(`The command ended without ${wanted}:\n${read()}`);
        await once(changes, 'change');
      }
      return read();
    },
  };
}

/** With 'pipe', its stdin stays open and silent. */
export function piped(host: Host, args: string[], stdin: 'ignore' | 'pipe' = 'ignore') {
  const child = spawn(process.execPath, [BIN, ...args], {
    cwd: host.cwd,
    env: host.env,
    stdio: [stdin, 'pipe', 'pipe'],
  });
  const output = { stdout: '', stderr: '' };
  const { changed, ended, until } = waiter(() => `${output.stdout}\n${output.stderr}`);
  for (const name of ['stdout', 'stderr']) {
    child[name].setEncoding('utf8').on('data', (text) => {
      output[name] += text;
      changed();
    });
  }
  const done = once(child, 'close').then(([code]) => {
    ended();
    return { code, ...output };
  });
  return { child, output, until, done };
}

/** `shell` is a command line in which "$@" is the command. The text is what a person would see, scrollback included. */
export function onTerminal(host: Host, args: string[], { shell = 'exec "$@"', env = {}, cols = 100, rows = 30 } = {}) {
  const terminal = new xterm.Terminal({ cols, rows, scrollback: 100_000, allowProposedApi: true });
  const child = pty.spawn('/bin/sh', ['-c', shell, 'sh', process.execPath, BIN, ...args], {
    cols,
    rows,
    cwd: host.cwd,
    env: { ...host.env, TERM: 'xterm-256color', ...env },
  });
  const text = () => {
    const buffer = terminal.buffer.active;
    const lines = Array.from({ length: buffer.length }, (_, at) => buffer.getLine(at));
    return lines
      .map((line) => (line.isWrapped ? '' : '\n') + line.translateToString(true))
      .join('')
      .trim();
  };
  const { changed, ended, until } = waiter(text);
  let raw = '';
  child.onData((data) => {
    raw += data;
    terminal.write(data, changed);
  });
  const done = new Promise<{ code: number; text: string; raw: string }>((resolve) => {
    child.onExit(({ exitCode, signal }) =>
      terminal.write('', () => {
        ended();
        resolve({ code: signal ? 128 + signal : exitCode, text: text(), raw });
      }),
    );
  });
  return { text, until, done, press: (...keys: string[]) => child.write(keys.join('')) };
}

/** The only thread, followed. */
export async function onlyThread(host: Host) {
  const { threads } = await host.client.call('listThreads');
  return host.follow(threads[0].id);
}

export async function json(host: Host, args: string[]) {
  const { stdout, stderr } = await host.cli([...args, '--json']);
  return JSON.parse(stdout || stderr);
}

/** A command that runs until the test makes this file. */
export const untilFile = (name: string) => `until [ -e ${name} ]; do sleep 0.05; done`;

export const occurrences = (text: string, part: string) => text.split(part).length - 1;

/** Host options: the user's own Claude settings let every command through. */
export const withBashAllowed = {
  setUp({ home }) {
    fs.mkdirSync(path.join(home, '.claude'), { recursive: true });
    fs.writeFileSync(path.join(home, '.claude/settings.json'), JSON.stringify({ permissions: { allow: ['Bash'] } }));
    return undefined;
  },
};

/** One question of Claude's AskUserQuestion tool. */
export const colourQuestion = {
  question: 'Which colour?',
  header: 'Colour',
  multiSelect: false,
  options: ['Red', 'Blue'].map((label) => ({ label, description: `The ${label} one` })),
};
