// One terminal's entry. It is a process of its own, so that neither a flood nor native code can hold up an agent.
import { createServer } from 'node:http';
import { WebSocketServer } from 'ws';
import { messageOf } from '../../protocol/errors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { LIVE_PROTOCOL } from '../../protocol/live.ts';
import type { TerminalReport, TerminalStart } from '../terminals.ts';
import { Session } from './session.ts';
import { startShell } from './shell.ts';

const report = (said: TerminalReport) => process.send?.(said);

function serve(start: TerminalStart): void {
  const session = new Session(startShell(start), () => process.exit(0));
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: LIMITS.terminalInputBytes,
    handleProtocols: () => LIVE_PROTOCOL,
  });
  createServer()
    .on('upgrade', (request, socket, head) =>
      sockets.handleUpgrade(request, socket, head, (client) => session.attach(client)),
    )
    .on('error', (error) => report({ failure: messageOf(error) }))
    .listen(start.socket, () => report({}));
  process.on('SIGTERM', () => session.end());
}

process.once('message', (start: TerminalStart) => {
  try {
    serve(start);
  } catch (error) {
    report({ failure: messageOf(error) });
  }
});
process.on('disconnect', () => process.exit(0));
