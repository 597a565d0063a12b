// A terminal's entry point. Each has its own process, so that heavy output or native code cannot delay an agent.
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { LIVE_PROTOCOL } from '../../protocol/live.ts';
import type { TerminalReport, TerminalStart } from '../terminals.ts';
import { TerminalHost } from './host.ts';
import { startShell } from './shell.ts';

const report = (message: TerminalReport) => process.send?.(message);

function serve(start: TerminalStart): void {
  const host = new TerminalHost(startShell(start), () => process.exit(0));
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: LIMITS.terminalInputBytes,
    handleProtocols: () => LIVE_PROTOCOL,
  });
  createServer()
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
