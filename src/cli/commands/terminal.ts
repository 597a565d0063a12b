import type { Command } from 'commander';
import { OutageTimer } from '../../client/outage-timer.ts';
import { TerminalLink, type TerminalListener } from '../../client/terminal-link.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { FIRST_TERMINAL, RUN_TERMINAL, TERMINAL_VARIABLE } from '../../protocol/terminal.ts';
import { RECONNECT_MS } from '../daemon.ts';
import { exitOnceWritten } from '../exit.ts';
import { add } from '../grammar.ts';
import { type Named, namedThread } from '../ids.ts';
import { shortId } from '../text/format.ts';
import { isTerminal, type JsonOption, note, paint, report } from '../text/output.ts';

const { stdin, stdout } = process;
/** The key is Ctrl-], as in telnet. */
const DETACH_KEY = '\x1d';
/** Resets margins, colours, cursor visibility, and key and mouse modes, without moving the cursor. */
const PLAIN_MODES =
  '\x1b7\x1b[?6l\x1b[r\x1b8\x1b[0m\x1b(B\x1b[4l\x1b>\x1b[?7;25h\x1b[?1;9;1000;1002;1003;1004;1006;2004l';
/** The cursor is saved first, because leaving the alternate screen restores it even if that screen was not active. */
const RESET = `\x1b7\x1b[?1049l${PLAIN_MODES}`;

/** Even in raw mode, Node adds a carriage return to a line feed. Full-screen programs expect it not to. */
const BARE_LINE_FEED = /(?<!\r)\n/g;
const LINE_DOWN = '\x1bD';

type Outcome = { how: 'detached' | 'lost' } | { how: 'ended'; exitCode?: number };

const size = () => ({ cols: stdout.columns || 80, rows: stdout.rows || 24 });

export function define(program: Command): void {
  add(program, 'terminal [thread]', "attach to a shell in the thread's folder; Ctrl-] detaches", terminal)
    .option('--name <name>', `which terminal: a number, or "${RUN_TERMINAL}" for the dev server's`, FIRST_TERMINAL)
    .option('--list', "list the thread's open terminals")
    .option('--end', 'end the terminal and every process started in it');
}

type Options = JsonOption & { name: string; list?: boolean; end?: boolean };

async function terminal(thread: string | undefined, options: Options): Promise<void> {
  const named = await namedThread(thread);
  const { client, threadId } = named;
  const { name } = options;
  const { open, names } = await client.call('getTerminal', { threadId, name });
  if (options.list)
    return report(options, { names }, ...(names.length ? names : ['This thread has no terminal open.']));
  if (options.end) {
    await client.call('closeTerminal', { threadId, name });
    return report(
      options,
      { ended: open },
      open ? 'Ended the terminal.' : `This thread has no ${names.length ? 'such ' : ''}terminal open.`,
    );
  }
  if (!stdin.isTTY || !isTerminal(stdout))
    throw new AfterturnError('invalid_input', 'Attaching needs a terminal. Run it with no pipe or redirection.');
  // The dev server's terminal has no shell, so attaching to it cannot make a loop.
  if (process.env[TERMINAL_VARIABLE] === threadId && name !== RUN_TERMINAL)
    throw new AfterturnError('invalid_input', "This is that thread's terminal already.");
  if (name !== RUN_TERMINAL) await client.call('openTerminal', { threadId, name });
  else if (!open) throw new AfterturnError('not_found', 'No dev server is running. `afterturn preview` starts one.');
  note(paint.dim('Ctrl-] detaches and leaves the terminal running.'));
  const outcome = await attach(named, name);
  if (outcome.how === 'lost')
    throw new AfterturnError('daemon_unavailable', 'The daemon no longer answers. See `afterturn daemon status`.');
  if (outcome.how === 'ended') note(paint.dim('The terminal has ended.'));
  else
    note(
      paint.dim(
        `Detached. \`afterturn terminal ${shortId(threadId)}${name === FIRST_TERMINAL ? '' : ` --name ${name}`}\` goes back.`,
      ),
    );
  await exitOnceWritten(outcome.how === 'ended' ? (outcome.exitCode ?? 0) : 0);
}

function attach({ client, threadId }: Named, name: string): Promise<Outcome> {
  return new Promise((resolve) => {
    const outage = new OutageTimer(RECONNECT_MS, () => leave({ how: 'lost' }));
    // These newlines scroll the user's screen into the scrollback, so that clearing the screen does not erase it.
    let makeRoom = '\n'.repeat(size().rows);
    const listener: TerminalListener = {
      size,
      draw(data, afresh, drawn) {
        const output = data.replace(BARE_LINE_FEED, LINE_DOWN);
        stdout.write(afresh ? `${RESET}${makeRoom}\x1b[H\x1b[J${output}` : output, drawn);
        makeRoom = '';
      },
      connectivity: (connectivity) => outage.note(connectivity),
      ended: (exitCode) => leave({ how: 'ended', exitCode }),
    };
    const link = new TerminalLink(client, threadId, listener, name);
    function leave(outcome: Outcome): void {
      link.close();
      stdin.setRawMode(false).pause();
      stdout.write(`${RESET}\n`);
      resolve(outcome);
    }
    stdin.setRawMode(true).setEncoding('utf8');
    stdin.on('data', (keys: string) => {
      const [typed = '', afterDetach] = keys.split(DETACH_KEY);
      if (typed) link.type(typed);
      if (afterDetach !== undefined) leave({ how: 'detached' });
    });
    stdout.on('resize', () => link.resize());
    process.once('SIGTERM', () => leave({ how: 'detached' }));
  });
}
