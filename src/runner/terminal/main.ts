// A terminal's entry point. Each has its own process, so that heavy output or native code cannot delay an agent.
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { LIVE_PROTOCOL } from '../../protocol/live.ts';
import { tryOr } from '../../system/try-or.ts';
import type { TerminalReport, TerminalStart } from '../terminals.ts';
import { TerminalHost } from './host.ts';
import { startShell, typeAtPrompt } from './shell.ts';

const report = (message: TerminalReport) => process.send?.(message);

function serve(start: TerminalStart): void {
  const shell = startShell(start);
  const host = new TerminalHost(shell, () => process.exit(0));
  const { run, typed } = start;
  if (typed) typeAtPrompt(shell, typed);
  // No daemon may be running when the command ends. The folder is gone if the thread was deleted.
  if (run)
    host.ended = (log) => tryOr(() => writeFileSync(run.logFile, JSON.stringify(log), { mode: 0o600 }), undefined);
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: LIMITS.terminalInputBytes,
    handleProtocols: () => LIVE_PROTOCOL,
  });
  createServer((_, response) => response.end(JSON.stringify(host.log)))
    .on('upgrade', (request, socket, head) =>
      sockets.handleUpgrade(request, socket, head, (client) => host.attach(client)),
    )
    .on('error', (error) => report({ failure: messageOf(error) }))
    .listen(start.socket, () => report({}));
  process.on('SIGTERM', () => host.end());
}

process.once('message', (start: TerminalStart) => {
  try {
    serve(start);
  } catch (error) {
    report({ failure: messageOf(error) });
  }
});
process.on('disconnect', () => process.exit(0));
