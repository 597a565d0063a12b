// Relays another machine's requests to this daemon. It adds the token here, so the token never leaves this machine.
import { createServer, type ServerHttp2Stream } from 'node:http2';
import { connect } from 'node:net';
import { pipeline, Transform } from 'node:stream';
import type { Command } from 'commander';
import { addressOf } from '../../client/announcement.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import {
  GREETING_MARK,
  type Greeting,
  keepAlive,
  SESSION_OPTIONS,
  socketOverPipes,
} from '../../system/bridge-stream.ts';
import { VERSION } from '../../system/build.ts';
import { dataPaths } from '../../system/paths.ts';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';

const NEWLINE = 0x0a;

export function define(program: Command): void {
  add(program, 'bridge', 'relay the connection from another machine', bridge, { hidden: true });
}

async function bridge(): Promise<void> {
  if (process.stdin.isTTY || process.stdout.isTTY) {
    const advice = 'Use `afterturn machine add` on the other machine, with a command that opens no terminal (no -t).';
    throw new AfterturnError('invalid_input', `The bridge needs a plain byte stream. ${advice}`);
  }
  const client = await daemon();
  const { version, pid, startedAt } = await client.call('status');

  function relay(stream: ServerHttp2Stream): void {
    // If the daemon is gone, the bridge exits. The other machine then reconnects, which starts a new daemon.
    const { url, token } = addressOf(dataPaths()) ?? end();
    const { hostname, port, host } = new URL(url);
    const headers = `host: ${host}\r\nauthorization: Bearer ${token}\r\n`;
    // Without `allowHalfOpen`, the socket would close when the daemon ends its side, and unread data would be lost.
    const socket = connect({ host: hostname, port: Number(port), noDelay: true, allowHalfOpen: true });
    stream.respond();
    // Errors are ignored here because they destroy the stream, which tells the other machine.
    pipeline(stream, afterFirstLine(headers), socket, () => {});
    pipeline(socket, stream, () => {});
  }

  const greeting: Greeting = { version: VERSION, daemon: { version, pid, startedAt } };
  process.stdout.write(`\n${GREETING_MARK}${JSON.stringify(greeting)}\n`);
  createServer(SESSION_OPTIONS)
    .on('stream', relay)
    .on('session', (session) => {
      keepAlive(session, process.stdin, end);
      session.on('close', end);
    })
    .emit('connection', await socketOverPipes(process.stdin, process.stdout));
  process.stdin.on('end', end);
}

function end(): never {
  process.exit(0);
}

function afterFirstLine(insert: string): Transform {
  let isDone = false;
  return new Transform({
    transform(chunk: Buffer, _, next) {
      const at = isDone ? 0 : chunk.indexOf(NEWLINE) + 1;
      isDone ||= at > 0;
      next(null, at ? Buffer.concat([chunk.subarray(0, at), Buffer.from(insert), chunk.subarray(at)]) : chunk);
    },
  });
}
