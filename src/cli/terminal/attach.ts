// Connects the user's own terminal to one that the daemon hosts.
import type { Client } from '../../client/client.ts';
import { OutageTimer } from '../../client/outage-timer.ts';
import { TerminalLink, type TerminalListener } from '../../client/terminal-link.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { AgentTerminalPlace } from '../../protocol/terminal.ts';
import { RECONNECT_MS } from '../daemon.ts';
import { isTerminal } from '../text/output.ts';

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

export function requireTerminal(): void {
  if (!stdin.isTTY || !isTerminal(stdout))
    throw new AfterturnError('invalid_input', 'Attaching needs a terminal. Run it with no pipe or redirection.');
}

export function attach(client: Client, owner: string | AgentTerminalPlace, name?: string): Promise<Outcome> {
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
    const link = new TerminalLink(client, owner, listener, name);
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
