import type { Command } from 'commander';
import { AfterturnError } from '../../protocol/errors.ts';
import { FIRST_TERMINAL, RUN_TERMINAL, TERMINAL_VARIABLE } from '../../protocol/terminal.ts';
import { exitOnceWritten } from '../exit.ts';
import { add } from '../grammar.ts';
import { namedThread } from '../ids.ts';
import { attach, requireTerminal } from '../terminal/attach.ts';
import { shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';

export function define(program: Command): void {
  add(program, 'terminal [thread]', "attach to a shell in the thread's folder; Ctrl-] detaches", terminal)
    .option('--name <name>', `which terminal: a number, or "${RUN_TERMINAL}" for the dev server's`, FIRST_TERMINAL)
    .option('--list', "list the thread's open terminals")
    .option('--end', 'end the terminal and every process started in it');
}

type Options = JsonOption & { name: string; list?: boolean; end?: boolean };

async function terminal(thread: string | undefined, options: Options): Promise<void> {
  const { client, threadId } = await namedThread(thread);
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
  requireTerminal();
  // The dev server's terminal has no shell, so attaching to it cannot make a loop.
  if (process.env[TERMINAL_VARIABLE] === threadId && name !== RUN_TERMINAL)
    throw new AfterturnError('invalid_input', "This is that thread's terminal already.");
  if (name !== RUN_TERMINAL) await client.call('openTerminal', { threadId, name });
  else if (!open) throw new AfterturnError('not_found', 'No dev server is running. `afterturn preview` starts one.');
  note(paint.dim('Ctrl-] detaches and leaves the terminal running.'));
  const outcome = await attach(client, threadId, name);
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
