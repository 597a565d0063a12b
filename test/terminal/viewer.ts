// A client of a thread's terminal, with the screen that a person would see.
import { EventEmitter, once } from 'node:events';
import xterm from '@xterm/headless';
import { onTestFinished } from 'vitest';
import { TerminalLink } from '../../src/client/terminal-link.ts';
import type { AgentTerminalPlace } from '../../src/protocol/terminal.ts';
import type { Host } from '../support/host.ts';

export const withBash = { setUp: () => ({ SHELL: '/bin/bash' }) };

export async function attach(
  host: Host,
  owner: string | AgentTerminalPlace,
  size = { cols: 80, rows: 24 },
  name?: string,
) {
  const terminal = new xterm.Terminal({ ...size, scrollback: 100_000, allowProposedApi: true });
  const changes = new EventEmitter();
  const seen = { screens: 0, chars: 0, ended: undefined as { exitCode?: number } | undefined };
  let held: (() => void)[] | undefined;
  if (typeof owner === 'string') await host.client.call('openTerminal', { threadId: owner, name });
  else await host.client.call('openAgentTerminal', { ...owner, ...size });
  const link = new TerminalLink(
    host.client,
    owner,
    {
      size: () => size,
      resized: ({ cols, rows }) => terminal.write('', () => terminal.resize(cols, rows)),
      draw(data, afresh, drawn) {
        seen.chars += data.length;
        terminal.write(afresh ? `\x1bc${data}` : data, () => {
          seen.screens += Number(afresh);
          if (held) held.push(drawn);
          else drawn();
          changes.emit('change');
        });
      },
      connectivity() {},
      ended(exitCode) {
        terminal.write('', () => {
          seen.ended = { exitCode };
          changes.emit('change');
        });
      },
    },
    name,
  );
  // As every real terminal does, it answers the questions that reach it.
  terminal.onData((answer) => link.type(answer));
  const lines = () => {
    const buffer = terminal.buffer.active;
    return Array.from({ length: buffer.length }, (_, at) => buffer.getLine(at).translateToString(true));
  };
  onTestFinished(({ task }) => {
    link.close();
    if (task.result?.state === 'fail') console.error(`--- terminal\n${lines().slice(-30).join('\n')}`);
  });
  async function until(test: () => unknown) {
    while (!test()) await once(changes, 'change');
  }
  await until(() => seen.screens);
  return {
    link,
    terminal,
    seen,
    lines,
    until,
    run: (command: string) => link.type(`${command}\r`),
    /** A line ends so. Input typed ahead of the prompt puts that prompt before the output. */
    shows: (end: string) => until(() => lines().some((line) => line.trimEnd().endsWith(end))),
    /** Stops drawing, as a frozen tab does, until the returned function is called. */
    freeze() {
      held = [];
      return () => {
        for (const drawn of held.splice(0)) drawn();
        held = undefined;
      };
    },
  };
}
