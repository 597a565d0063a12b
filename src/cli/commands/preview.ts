import { type Command, Option } from 'commander';
import { isUp } from '../../protocol/is-serving.ts';
import { COMMAND_WARNING } from '../../protocol/project-commands.ts';
import type { DevServer } from '../../protocol/serving.ts';
import { withApproval } from '../approval.ts';
import { CommandError } from '../exit.ts';
import { add } from '../grammar.ts';
import { type Named, namedThread } from '../ids.ts';
import { Subscription } from '../live/subscription.ts';
import { parseDuration } from '../options.ts';
import type { AskOptions } from '../terminal/keyboard.ts';
import { clean } from '../text/clean.ts';
import { duration, excerpt, shortId } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';

const ANSWER_TIMEOUT_MS = 120_000;
const LOG_LINES_IN_ERROR = 20;

interface PreviewOptions extends JsonOption, AskOptions {
  command?: string;
  restart?: boolean;
  stop?: boolean;
  log?: boolean;
  timeout?: number;
}

export function define(program: Command): void {
  const starting = ['command', 'restart', 'timeout'];
  add(program, 'preview [thread]', 'start the dev server, and print its address once it answers', preview)
    .option('--command <command>', `start this, with $PORT set, in place of the project's command. ${COMMAND_WARNING}`)
    .option('--restart', 'start it again even if it is up')
    .option('--timeout <time>', 'how long to wait for an answer (default: 2m)', parseDuration)
    .addOption(new Option('--stop', 'end it').conflicts([...starting, 'log']))
    .addOption(new Option('--log', 'print the end of its output').conflicts(starting));
}

export async function preview(name: string | undefined, options: PreviewOptions): Promise<void> {
  const named = await namedThread(name);
  const { client, threadId, summary } = named;
  if (options.log) {
    const found = await client.call('getDevServer', { threadId });
    return report(options, found, found.devServer ? clean(found.output) : 'This thread has not run a dev server.');
  }
  if (options.stop) {
    const stopped = isUp(summary.devServer);
    await client.call('stopDevServer', { threadId });
    return report(options, { stopped }, stopped ? 'Stopped the dev server.' : 'No dev server is running.');
  }
  if (summary.worktree?.setup?.status === 'running' && !options.json) note(paint.dim('Waiting for the setup command…'));
  await withApproval({ name: 'run', flag: '--command' }, options, (answer) =>
    client.call('startDevServer', { threadId, command: answer || options.command, restart: options.restart }),
  );
  const devServer = await answering(named, options.timeout ?? ANSWER_TIMEOUT_MS);
  if (summary.machine && devServer.url && !options.json) {
    const { url } = await client.call('openPreview', { threadId, port: Number(new URL(devServer.url).port || 80) });
    note(paint.dim(`This is its address on the machine ${summary.machine}. This link opens it here, once:\n${url}`));
  }
  report(options, devServer, devServer.url ?? '');
}

/** Waits until the server has answered. If it ends or time runs out, the error has the end of its output. */
async function answering({ client, threadId }: Named, timeoutMs: number): Promise<DevServer> {
  const subscription = new Subscription(client, threadId, {});
  const timer = setTimeout(() => subscription.end(), timeoutMs);
  await subscription
    .run({ take: ({ thread }) => thread.devServer?.status !== 'starting' }, () => subscription.end())
    .finally(() => clearTimeout(timer));
  const { devServer, output } = await client.call('getDevServer', { threadId });
  if (devServer?.status === 'running') return devServer;
  if (!devServer || devServer.status === 'stopped') throw new CommandError('stopped', 'The dev server was stopped.');
  const { status, command, exitCode, port } = devServer;
  const what = `\`${excerpt(command, 200)}\``;
  const log = output ? ['Its output ends with:', ...output.split('\n').slice(-LOG_LINES_IN_ERROR)] : [];
  if (status === 'exited') {
    const code = exitCode === undefined ? '' : ` with code ${exitCode}`;
    throw new CommandError('failed', [`${what} ended${code} before it answered.`, ...log].join('\n'));
  }
  const next = `It keeps running, and should listen on $PORT (${port}). \`afterturn preview ${shortId(threadId)} --stop\` ends it.`;
  throw new CommandError(
    'timeout',
    [`${what} did not answer within ${duration(timeoutMs)}. ${next}`, ...log].join('\n'),
  );
}
