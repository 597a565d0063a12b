// The far end of another daemon's link to this machine. The token is added here, so that it never travels.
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
  add(program, 'bridge', 'what another machine runs here', bridge, { hidden: true });
}

async function bridge(): Promise<void> {
  if (process.stdin.isTTY || process.stdout.isTTY) {
    const advice = 'Use `afterturn machine add` on the other machine, with a command that opens no terminal (no -t).';
    throw new AfterturnError('invalid_input', `The bridge needs a plain byte stream. ${advice}`);
  }
  const client = await daemon();
  const { version, pid, startedAt } = await client.call('status');

  function relay(stream: ServerHttp2Stream): void {
    // The other machine then makes a new link, which starts a daemon.
    const { url, token } = addressOf(dataPaths()) ?? end();
    const { hostname, port, host } = new URL(url);
    const headers = `host: ${host}\r\nauthorization: Bearer ${token}\r\n`;
    // Closed as soon as the daemon has ended its half, it would reset the stream, and with it what is still unread.
    const socket = connect({ host: hostname, port: Number(port), noDelay: true, allowHalfOpen: true });
    stream.respond();
    // A failure destroys the stream, which is how the other machine hears of it.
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
