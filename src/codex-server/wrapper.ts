// The wrapper takes the place of the `codex` program for Codex Desktop and the IDE extension.
import { once } from 'node:events';
import { connect } from 'node:net';
import path from 'node:path';
import { parseArgs } from 'node:util';
import type { Located } from '../agents/discovery.ts';
import { AfterturnError, messageOf } from '../protocol/errors.ts';
import type { ServerOptions } from './connection.ts';
import { CODEX_VERSION } from './frames.ts';
import { runInForeground, signalled, upstreamOnSocket, upstreamOnStdio } from './programs.ts';
import { serveClient } from './router.ts';
import { listen, readStream, streamTransport } from './transports.ts';
import { codexHome } from './upstream.ts';

const valued = { type: 'string' } as const;
/** Codex's options that take a value. They are listed so that a value is not mistaken for a subcommand. */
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
/** With one of these flags, `app-server` does a one-off job and serves no client. */
const ONE_OFF_FLAGS = ['help', 'h', 'print-startup-config', 'startup-oauth'];

const controlSocket = () => path.join(codexHome(), 'app-server-control', 'app-server-control.sock');

/** Runs the wrapper with Codex's arguments, and resolves with the exit code. */
export async function runWrapper(
  args: string[],
  codex: Located | undefined,
  loadOptions: () => Promise<ServerOptions>,
) {
  const { values, positionals, tokens } = parseArgs({ args, options: OPTIONS, strict: false, tokens: true });
  const command = ONE_OFF_FLAGS.some((name) => values[name]) ? '' : positionals.join(' ');
  if (command === 'app-server proxy') return proxy(typeof values.sock === 'string' ? values.sock : controlSocket());
  if (command !== 'app-server') {
    if (codex) return runInForeground(codex, args);
    if (!values.version && !values.V)
      throw new AfterturnError('unsupported', 'Without Codex installed, only `app-server` and `--version` work here.');
    process.stdout.write(`codex-cli ${CODEX_VERSION}\n`);
    return 0;
  }
  const address = String(values.listen ?? 'stdio://');
  if (address === 'stdio://') return serveStdio(await loadOptions(), codex, args);
  if (!address.startsWith('unix://'))
    throw new AfterturnError('unsupported', `Afterturn does not listen on ${address}. Use stdio:// or unix://.`);
  const listening = tokens.flatMap((token) =>
    token.kind === 'option' && token.name === 'listen' ? [token.index, token.index + Number(!token.inlineValue)] : [],
  );
  const options = await loadOptions();
  const upstream =
    codex &&
    (await upstreamOnSocket(
      codex,
      args.filter((_, at) => !listening.includes(at)),
    ));
  const socket = path.resolve(address.slice('unix://'.length) || controlSocket());
  const close = await listen(socket, (transport) => serveClient(options, transport, upstream?.open));
  return (upstream?.exited ?? signalled()).finally(close);
}

async function serveStdio(options: ServerOptions, codex: Located | undefined, args: string[]): Promise<number> {
  const upstream = codex && upstreamOnStdio(codex, args);
  readStream(process.stdin, serveClient(options, streamTransport(process.stdin, process.stdout), upstream?.open));
  return upstream?.exited ?? once(process.stdin, 'close').then(() => 0);
}

/** Copies bytes between stdio and the socket. The caller implements the WebSocket protocol itself. */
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
