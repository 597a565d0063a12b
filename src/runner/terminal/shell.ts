import { writeSync } from 'node:fs';
import { createRequire } from 'node:module';
import type * as Pty from '@lydell/node-pty';
import which from 'which';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type { TerminalStart } from '../terminals.ts';

const RETRY_MS = 5;
const PROMPT_QUIET_MS = 200;
const PROMPT_TIMEOUT_MS = 5000;
/** These variables describe the terminal that the daemon was started from, so the new shell must not get them. */
const PARENT_TERMINAL_VARIABLES = /^(TMUX(_PANE)?|STY|WINDOW(ID)?|TERMCAP|COLUMNS|LINES|TERM_(PROGRAM.*|SESSION_ID))$/;

export interface Shell {
  pty: Pty.IPty;
  /** Writes input to the shell. Returns false if too much input is already waiting. */
  type(text: string): boolean;
}

export function startShell({ cwd, env, cols, rows, run }: TerminalStart): Shell {
  const onWindows = process.platform === 'win32';
  // A project's command is written for the system's shell, whichever one the user prefers.
  const program = onWindows ? process.env.ComSpec || 'cmd.exe' : (!run && env.SHELL) || '/bin/sh';
  if (!which.sync(program, { nothrow: true, path: env.PATH }))
    throw new Error(`The shell ${program} cannot be run. Set SHELL to another, then run \`afterturn daemon restart\`.`);
  const own = Object.entries(env).filter(([name]) => !PARENT_TERMINAL_VARIABLES.test(name));
  const pty = loadPty().spawn(program, argumentsFor(run?.command), {
    name: 'xterm-256color',
    env: { ...Object.fromEntries(own), COLORTERM: 'truecolor' },
    cwd,
    cols,
    rows,
  });
  if (!onWindows) return { pty, type: nonBlockingWriter((pty as Pty.IPty & { fd: number }).fd) };
  return {
    pty,
    type(text) {
      pty.write(text);
      return true;
    },
  };
}

/** Types once the shell's output has paused, which it does at its prompt. Earlier input would be shown twice. */
export function typeAtPrompt({ pty, type }: Shell, text: string): void {
  const finish = () => {
    watching.dispose();
    clearTimeout(latest);
    clearTimeout(quiet);
    type(text);
  };
  const latest = setTimeout(finish, PROMPT_TIMEOUT_MS);
  let quiet: NodeJS.Timeout | undefined;
  const watching = pty.onData(() => {
    clearTimeout(quiet);
    quiet = setTimeout(finish, PROMPT_QUIET_MS);
  });
}

function argumentsFor(command?: string): string | string[] {
  // node-pty passes a string to Windows as it is, without quoting it again.
  if (command) return process.platform === 'win32' ? `/d /s /c "${command}"` : ['-c', command];
  // Terminals on macOS start login shells, and users' startup files rely on that.
  return process.platform === 'darwin' ? ['-l'] : [];
}

function loadPty(): typeof Pty {
  try {
    return createRequire(import.meta.url)('@lydell/node-pty');
  } catch (error) {
    const cause = messageOf(error).split('\n')[0];
    throw new Error(
      `Terminals need the optional package @lydell/node-pty, which did not load (${cause}). Install Afterturn again without --omit=optional.`,
    );
  }
}

/** node-pty's own write blocks until the program reads, which deadlocks with a program that echoes a long paste. */
function nonBlockingWriter(fd: number): Shell['type'] {
  let waiting = Buffer.alloc(0);
  function write(): void {
    try {
      while (waiting.length) waiting = waiting.subarray(writeSync(fd, waiting));
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code === 'EAGAIN') setTimeout(write, RETRY_MS);
      else waiting = Buffer.alloc(0);
    }
  }
  return (text) => {
    const wasIdle = waiting.length === 0;
    if (waiting.length + Buffer.byteLength(text) > LIMITS.terminalInputBytes) return false;
    waiting = Buffer.concat([waiting, Buffer.from(text)]);
    if (wasIdle) write();
    return true;
  };
}
