import { AfterturnError, type ErrorCode, messageOf } from '../protocol/errors.ts';
import { clean } from './text/clean.ts';
import { jsonLine, paint, write } from './text/output.ts';

/** The exit codes. Scripts rely on them, and docs/cli.md lists them. */
export const EXIT = {
  failed: 1,
  usage: 2,
  not_found: 3,
  needs_user: 4,
  busy: 5,
  no_daemon: 6,
  stopped: 7,
  timeout: 124,
  interrupted: 130,
  closed_pipe: 141,
} as const;

const EXIT_FOR: Partial<Record<ErrorCode, keyof typeof EXIT>> = {
  invalid_input: 'usage',
  folder_missing: 'usage',
  unknown_agent: 'usage',
  unsupported: 'usage',
  too_large: 'usage',
  not_found: 'not_found',
  already_closed: 'not_found',
  setup_unapproved: 'needs_user',
  command_unapproved: 'needs_user',
  folder_untrusted: 'needs_user',
  mode_required: 'needs_user',
  session_busy: 'busy',
  queue_full: 'busy',
  daemon_unavailable: 'no_daemon',
};

/** Ends a command with an exit code when no API call failed, for example after a timeout or a failed turn. */
export class CommandError extends Error {
  readonly code: keyof typeof EXIT;

  constructor(code: keyof typeof EXIT, message: string) {
    super(message);
    this.code = code;
  }

  toJSON() {
    return { code: this.code, message: this.message, retryable: false };
  }
}

export async function exitWith(error: unknown, json?: boolean): Promise<never> {
  const known =
    error instanceof CommandError || error instanceof AfterturnError
      ? error
      : new CommandError('failed', messageOf(error));
  const reason = known instanceof CommandError ? known.code : (EXIT_FOR[known.code] ?? 'failed');
  const chosen = reason === 'interrupted' || reason === 'stopped' || reason === 'timeout';
  const label = chosen ? '' : `${paint.red('error:')} `;
  write(process.stderr, json ? jsonLine({ error: known }) : `${label}${clean(known.message)}\n`);
  return exitOnceWritten(EXIT[reason]);
}

/** Flushes stdout and stderr, then exits. The exit is explicit because a pending call could keep the process alive. */
export async function exitOnceWritten(code: number): Promise<never> {
  await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
  process.exit(code);
}
