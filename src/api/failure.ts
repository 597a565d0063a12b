import { AfterturnError, messageOf } from '../protocol/errors.ts';
import type { Log } from '../system/log.ts';

/** Turns any thrown value into an error that can be sent to the caller. */
export function asApiError(error: unknown, log: Log): AfterturnError {
  if (error instanceof AfterturnError) return error;
  const { code, syscall } = error as NodeJS.ErrnoException;
  if (code === 'ENOSPC' || code === 'EDQUOT')
    return new AfterturnError('disk_full', 'The disk is full. Free some space and try again.');
  if (error instanceof URIError) return new AfterturnError('invalid_input', 'The address has a broken percent escape.');
  log('a call failed', error);
  const hint = syscall ? 'Check that path.' : 'This is a fault in Afterturn; `afterturn daemon logs` has the details.';
  return new AfterturnError('internal', `${messageOf(error)}. ${hint}`);
}
