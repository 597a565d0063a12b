// The tools with which an agent starts its thread's dev server and reads the log. They take no command, because the
// server runs outside the agent's sandbox.
import { setTimeout as sleep } from 'node:timers/promises';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import { lastChars } from '../../protocol/text.ts';
import type { ToolInputs } from '../../protocol/tools.ts';
import type { Calls, Core } from '../core/feature.ts';

const START_WAIT_MS = 30_000;
const POLL_MS = 100;
const DEFAULT_LINES = 50;
const MAX_LOG_CHARS = 16_000;
const NEEDS_USER =
  'The user has not approved the run command as it is now. Ask them to press Run in this thread, or to run `afterturn preview`.';

type Parts = Pick<Core, 'engine'> & { calls: Pick<Calls, 'startDevServer' | 'getDevServer'> };

/** `threadId` is absent for a caller outside Afterturn. */
export function devServerTools({ engine, calls }: Parts, threadId?: string, abandoned?: AbortSignal) {
  function ownThread(): string {
    if (threadId) return threadId;
    throw new AfterturnError('unsupported', 'Only the agent of a thread has a dev server.');
  }

  async function read_dev_server({ lines = DEFAULT_LINES }: ToolInputs['read_dev_server']) {
    const { devServer, ports, output } = await calls.getDevServer({ threadId: ownThread() });
    const { status = 'not started', url, command, exitCode } = devServer ?? {};
    const log = lastChars(output.split('\n').slice(-lines).join('\n'), MAX_LOG_CHARS);
    return { status, url, command, exitCode, ports: ports.map(({ port }) => port), log };
  }

  async function start_dev_server({ restart }: ToolInputs['start_dev_server']) {
    try {
      await calls.startDevServer({ threadId: ownThread(), restart });
    } catch (error) {
      if (hasCode(error, 'command_unapproved')) throw new AfterturnError(error.code, NEEDS_USER);
      throw error;
    }
    const isStarting = () => engine.state(ownThread()).head.devServer?.status === 'starting';
    for (const until = Date.now() + START_WAIT_MS; isStarting() && Date.now() < until && !abandoned?.aborted; )
      await sleep(POLL_MS);
    return read_dev_server({});
  }

  return { start_dev_server, read_dev_server };
}
