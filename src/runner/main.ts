// The runner's entry point: node runner.js INSTANCE SOCKET DAEMON_WAIT_MS. It prints one line when it is listening.

import { renameSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { CONNECTORS, PARKERS } from '../agents/connectors.ts';
import { LIMITS } from '../protocol/limits.ts';
import { type DaemonFrame, LINK_VERSION, type RunnerFrame, type SavedOutbox } from '../protocol/link.ts';
import { BUILD_ID } from '../system/build.ts';
import { systemClock } from '../system/clock.ts';
import { fileLog } from '../system/log.ts';
import { dataPaths } from '../system/paths.ts';
import { ProcessTree } from '../system/process-tree.ts';
import { sleepInhibitors } from '../system/sleep-inhibitors.ts';
import { noteSurvivors } from '../system/survivors.ts';
import { socketWire } from '../system/wire.ts';
import { agentProcess } from './agent-process.ts';
import { KeepAwake } from './keep-awake.ts';
import { Outbox } from './outbox.ts';
import { Runner } from './runner.ts';
import { Terminals } from './terminals.ts';
import { ToolEndpoint } from './tools/server.ts';

const [instance = '', socketPath = '', daemonWaitMs] = process.argv.slice(2);
const paths = dataPaths();
const log = fileLog(paths.log, 'runner');
const outbox = new Outbox(LIMITS.outboxChars);

const runner: Runner = new Runner({
  build: BUILD_ID,
  clock: systemClock,
  log,
  outbox,
  terminals: new Terminals(instance, socketPath),
  keepAwake: new KeepAwake(systemClock, sleepInhibitors(log)),
  daemonWaitMs: Number(daemonWaitMs),
  agentProcess: (start) =>
    agentProcess(start, { instance, paths, outbox, connectors: CONNECTORS, parkers: PARKERS, toolEndpoint, log }),
  finished: (unacknowledged) => void exit(unacknowledged),
});

const toolEndpoint = new ToolEndpoint(runner.tools, log);

const server = createServer((socket) => {
  const wire = socketWire<RunnerFrame, DaemonFrame>(
    socket,
    { frame: (frame) => runner.receive(wire, frame), closed: () => runner.detach(wire) },
    log,
  );
});

async function exit(unacknowledged: boolean): Promise<void> {
  try {
    if (unacknowledged) saveOutbox();
  } catch (error) {
    log('could not save the outbox', error);
  }
  noteSurvivors(await new ProcessTree(instance).end(), { paths, log });
  server.close();
  process.exit(0);
}

function saveOutbox(): void {
  const saved: SavedOutbox = { link: LINK_VERSION, instance, events: outbox.all() };
  writeFileSync(`${paths.savedOutbox}.new`, JSON.stringify(saved), { mode: 0o600, flush: true });
  renameSync(`${paths.savedOutbox}.new`, paths.savedOutbox);
}

// A bug in one adapter must not end the agents of all threads.
process.on('uncaughtException', (error) => log('uncaught', error));
process.stdout.on('error', () => {});
process.stderr.on('error', () => {});
for (const signal of ['SIGTERM', 'SIGINT']) process.on(signal, () => runner.terminate());
server.on('error', (error) => {
  log('cannot listen', error);
  process.exit(1);
});
server.listen(socketPath, () => process.stdout.write('listening\n'));
