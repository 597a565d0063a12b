import { createRequire } from 'node:module';
import type { Command } from 'commander';
import type * as Daemon from '../../api/main.ts';
import { readAnnouncement } from '../../client/announcement.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import { builtFile } from '../../system/build.ts';
import { dataPaths } from '../../system/paths.ts';
import { add } from '../grammar.ts';

export async function define(program: Command): Promise<void> {
  // `main.ts` runs this command without the parser when it can, so this file must not import the parser.
  const { wholeNumber } = await import('../options.ts');
  add(program, 'serve', 'run the daemon in the foreground', serve).option(
    '--port <port>',
    'listen here; 0 picks a free port',
    wholeNumber(0, 65_535),
  );
}

/** Resolves once the daemon is listening. The process then keeps running until the daemon ends it. */
export async function serve({ port }: { port?: number }): Promise<void> {
  const { startDaemon }: typeof Daemon = createRequire(import.meta.url)(builtFile('daemon.js'));
  const report = await startDaemon(port);
  if (process.send) {
    // Another command started this process in the background, and will report the outcome to the user.
    await new Promise((sent) => process.send?.(report, sent));
    if (report.outcome !== 'ready') process.exit(1);
    return;
  }
  const paths = dataPaths();
  const url = readAnnouncement(paths)?.url;
  if (report.outcome === 'ready') {
    process.stderr.write(
      `Afterturn serves ${url}. Run \`afterturn open\` to sign in. Ctrl-C ends it and its agents.\n`,
    );
    return;
  }
  const taken = `A daemon already runs on ${paths.folder}${url ? `, at ${url}` : ''}. Use it, or end it with \`afterturn daemon stop\`.`;
  const { code, message } =
    report.outcome === 'failed' ? report.error : ({ code: 'daemon_unavailable', message: taken } as const);
  throw new AfterturnError(code, message);
}
