// The tools with which an agent starts its thread's dev server and reads the log. They take no command, because the
// server runs outside the agent's sandbox.
import { setTimeout as sleep } from 'node:timers/promises';
import { AfterturnError, hasCode } from '../../protocol/errors.ts';
import { isUp } from '../../protocol/is-serving.ts';
import { lastChars } from '../../protocol/text.ts';
import type { ToolInputs } from '../../protocol/tools.ts';
import { allowedCommand, isRunRequest, mayRunUnasked, RUN_REQUEST_ID } from '../../thread/run-request.ts';
import type { Calls, Core } from '../core/feature.ts';
import type { ToolCaller } from '../triggers/tools.ts';
import { commandToStart, requireApproval } from './run-command.ts';

const START_WAIT_MS = 30_000;
const POLL_MS = 100;
const DEFAULT_LINES = 50;
const MAX_LOG_CHARS = 16_000;
const NEEDS_USER =
  'The user has not approved the run command as it is now. Ask them to press Run in this thread, or to run `afterturn preview`.';
const STILL_ASKING =
  'The user has been asked, and has not answered yet. It starts if they allow it before your turn ends. Carry on, and check with read_dev_server.';

type Parts = Pick<Core, 'engine' | 'store'> & { calls: Pick<Calls, 'startDevServer' | 'getDevServer'> };

export function devServerTools({ engine, store, calls }: Parts, caller: ToolCaller, abandoned?: AbortSignal) {
  const { threadId, callId, mayRunAnything } = caller;
  const deadline = Date.now() + START_WAIT_MS;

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

  const state = () => engine.state(ownThread());

  async function waitWhile(condition: () => boolean): Promise<void> {
    while (condition() && Date.now() < deadline && !abandoned?.aborted) await sleep(POLL_MS);
  }

  /** Resolves with the reason if the server has not been started. */
  async function askUser(command: string): Promise<string | undefined> {
    const before = state().head.devServer?.startedAt;
    const open = state().requests.find(isRunRequest);
    const requestId = open?.id ?? RUN_REQUEST_ID + callId;
    engine.act(ownThread(), { type: 'askToRun', requestId, command });
    const isOpen = () => state().requests.some(({ id }) => id === requestId);
    await waitWhile(isOpen);
    if (isOpen()) return STILL_ASKING;
    const request = store.records.find(ownThread(), 'request', requestId);
    if (!request || !allowedCommand(request)) throw new AfterturnError('forbidden', 'The user did not allow this.');
    const isPending = () => state().head.devServer?.startedAt === before;
    await waitWhile(isPending);
    return isPending() ? 'The user allowed it, but it has not started yet.' : undefined;
  }

  async function start(restart?: boolean): Promise<string | undefined> {
    if (!restart && isUp(state().head.devServer)) return undefined;
    const run = await commandToStart(state().head, { restart });
    requireApproval(store, run);
    if (!mayRunAnything() && !mayRunUnasked(state().head, run.command)) return askUser(run.command);
    await calls.startDevServer({ threadId: ownThread(), restart });
    return undefined;
  }

  async function start_dev_server({ restart }: ToolInputs['start_dev_server']) {
    const note = await start(restart).catch((error: unknown) => {
      throw hasCode(error, 'command_unapproved') ? new AfterturnError(error.code, NEEDS_USER) : error;
    });
    await waitWhile(() => state().head.devServer?.status === 'starting');
    return { note, ...(await read_dev_server({})) };
  }

  return { start_dev_server, read_dev_server };
}
