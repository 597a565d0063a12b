// Takes the place of the `codex` program for Codex Desktop and the IDE extension.
import { once } from 'node:events';
import { connect } from 'node:net';
import path from 'node:path';
import { parseArgs } from 'node:util';
import type { Located } from '../agents/discovery.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import { serveClient } from './connection.ts';
import { CODEX_VERSION } from './frames.ts';
import { runInForeground, signalled, stockOnSocket, stockOnStdio } from './programs.ts';
import type { DoorOptions } from './server.ts';
import { codexHome } from './stock.ts';
import { listen, readStream, streamLine } from './transports.ts';

const valued = { type: 'string' } as const;
/** Codex's options that take a value, which must not pass for a subcommand. */
const OPTIONS = {
  config: { ...valued, short: 'c' },
  profile: { ...valued, short: 'p' },
  enable: valued,
  disable: valued,
  listen: valued,
  sock: valued,
  'code-mode-host': valued,
  'startup-client-info': valued,
  'cloud-skills-snapshot': valued,
} as const;
/** With one of these, `app-server` serves no client. */
const ERRANDS = ['help', 'h', 'print-startup-config', 'startup-oauth'];

const controlSocket = () => path.join(codexHome(), 'app-server-control', 'app-server-control.sock');

/** Resolves with the exit code. */
export async function standIn(args: string[], codex: Located | undefined, door: () => Promise<DoorOptions>) {
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const command = ERRANDS.some((name) => values[name]) ? '' : positionals.join(' ');
  if (command === 'app-server proxy') return proxy(typeof values.sock === 'string' ? values.sock : controlSocket());
  if (command !== 'app-server') {
    if (codex) return runInForeground(codex, args);
    if (!values.version && !values.V)
      throw new AfterturnError('unsupported', 'Without Codex installed, only `app-server` and `--version` work here.');
    process.stdout.write(`codex-cli ${CODEX_VERSION}\n`);
    return 0;
  }
  const address = String(values.listen ?? 'stdio://');
  if (address === 'stdio://') return serveStdio(await door(), codex, args);
  if (!address.startsWith('unix://'))
    throw new AfterturnError('unsupported', `Afterturn does not listen on ${address}. Use stdio:// or unix://.`);
  const listening = tokens.flatMap((token) =>
    token.kind === 'option' && token.name === 'listen' ? [token.index, token.index + Number(!token.inlineValue)] : [],
  );
  const options = await door();
  const stock =
    codex &&
    (await stockOnSocket(
      codex,
      args.filter((_, at) => !listening.includes(at)),
    ));
  const socket = path.resolve(address.slice('unix://'.length) || controlSocket());
  const close = await listen(socket, (line) => serveClient(options, line, stock?.open));
  return (stock?.exited ?? signalled()).finally(close);
}

async function serveStdio(options: DoorOptions, codex: Located | undefined, args: string[]): Promise<number> {
  const stock = codex && stockOnStdio(codex, args);
  readStream(process.stdin, serveClient(options, streamLine(process.stdin, process.stdout), stock?.open));
  return stock?.exited ?? once(process.stdin, 'close').then(() => 0);
}

/** The caller speaks WebSocket itself. */
async function proxy(socketPath: string): Promise<number> {
  const socket = connect(socketPath);
  await once(socket, 'connect').catch((error) => {
    const next = 'Start one with `app-server --listen unix://`.';
    throw new AfterturnError('daemon_unavailable', `No app-server answers (${messageOf(error)}). ${next}`);
  });
  process.stdin.pipe(socket).pipe(process.stdout);
  await once(socket, 'close');
  return 0;
}
