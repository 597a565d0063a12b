import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { createServer } from 'node:net';
import type { Command } from 'commander';
import type { Client } from '../../client/client.ts';
import { connect, findDaemon } from '../../client/local.ts';
import { LiveConfig } from '../../config/live.ts';
import { AfterturnError, messageOf } from '../../protocol/errors.ts';
import { VERSION } from '../../system/build.ts';
import { dataPaths } from '../../system/paths.ts';
import { ProcessTree } from '../../system/process-tree.ts';
import { describeSurvivors, takeSurvivors } from '../../system/survivors.ts';
import { problemLines } from '../config-keys.ts';
import { daemon } from '../daemon.ts';
import { EXIT, exitOnceWritten } from '../exit.ts';
import { add, addGroup } from '../grammar.ts';
import { endDaemon, findRunners, startDaemon } from '../lifecycle.ts';
import { logs, logTail } from '../log-tail.ts';
import { wholeNumber } from '../options.ts';
import { readConfig } from '../read-config.ts';
import { installedService } from '../service/manager.ts';
import { clean } from '../text/clean.ts';
import { counted, duration, shownPath } from '../text/format.ts';
import { type JsonOption, paint, report } from '../text/output.ts';

const paths = dataPaths();
/** How long a runner gets to end its agents and save their output before it is killed. */
const RUNNER_GRACE_MS = 8000;

export function define(program: Command): void {
  const group = addGroup(program, 'daemon', 'check, start, restart or stop the daemon');
  add(group, 'status', 'say whether it runs; never starts it', status);
  add(group, 'start', 'start it in the background', start);
  add(group, 'restart', 'restart it; agents keep working', restart);
  add(group, 'stop', 'stop it and every agent', stop);
  add(group, 'logs', 'print the end of its log', logs)
    .option('-n, --lines <count>', 'how many lines', wholeNumber(0), 50)
    .option('-f, --follow', 'keep printing new lines');
}

async function status(options: JsonOption): Promise<void> {
  const service = installedService(paths)?.file;
  const places = [
    `data     ${shownPath(paths.folder)}`,
    `log      ${shownPath(paths.log)}`,
    ...(service ? [`service  ${shownPath(service)}`] : []),
  ];
  const found = await findDaemon().catch(messageOf);
  if (typeof found === 'object') {
    const now = await found.call('status');
    // The daemon may not have noticed an edit that was saved a moment ago.
    await readConfig().catch((error: unknown) => {
      now.configProblems = messageOf(error).split('\n');
    });
    return report(
      options,
      { running: true, url: found.url, ...now, log: paths.log, service },
      `${paint.green('Running')} at ${found.url} for ${duration(Date.now() - now.startedAt)}, pid ${now.pid}`,
      `version  ${now.version}${now.version === VERSION && !now.outdated ? '' : `; \`afterturn daemon restart\` moves it to the installed ${VERSION}`}`,
      `runner   ${now.runnerPid ? `pid ${now.runnerPid}, with ${counted(now.liveAgents, 'live agent')}` : 'not needed now'}`,
      ...places,
      ...problemLines(now.configProblems),
    );
  }
  const problem = found ?? (await LiveConfig.open(paths).then(() => undefined, messageOf));
  const runnerPid = (await findRunners())[0]?.pid ?? null;
  const lastLines = logTail(paths.log, 5);
  const left = `runner   pid ${runnerPid} is still running; \`afterturn daemon start\` takes it over, \`afterturn daemon stop\` ends it`;
  report(
    options,
    { running: false, problem, runnerPid, dataFolder: paths.folder, log: paths.log, service },
    found
      ? paint.red(clean(found))
      : `${paint.yellow('Not running.')} ${problem ? `It cannot start:\n${clean(problem)}` : 'Any command that needs it starts it.'}`,
    ...(runnerPid && !found ? [left] : []),
    ...places,
    ...(lastLines.length ? ['', 'The log ends:', ...lastLines.map(paint.dim)] : []),
  );
  await exitOnceWritten(EXIT.no_daemon);
}

async function start(options: JsonOption): Promise<void> {
  await announce(await daemon(), 'Running', options);
}

async function restart(options: JsonOption): Promise<void> {
  const old = await findDaemon();
  await announce(await replaceDaemon(old), old ? 'Restarted' : 'Started', options);
}

export async function replaceDaemon(old: Client | undefined): Promise<Client> {
  await checkConfig(old).catch((error: unknown) => {
    throw old ? new AfterturnError('bad_config', `${messageOf(error)}\nThe daemon was left running.`) : error;
  });
  if (old) await endDaemon(old, true);
  return startDaemon();
}

/** Throws if anything in the config would keep a new daemon from starting. */
async function checkConfig(running?: Client): Promise<void> {
  const { port } = await readConfig();
  if (!port || !running || port === Number(new URL(running.url).port)) return;
  const probe = createServer().listen(port, '127.0.0.1');
  await once(probe, 'listening').catch((error: unknown) => {
    throw new Error(`${paths.config} names port ${port}, which cannot be used (${messageOf(error)}).`);
  });
  probe.close();
}

async function stop(options: JsonOption): Promise<void> {
  // Discards earlier records of surviving processes, because other programs may have those pids by now.
  takeSurvivors(paths);
  const running = await findDaemon();
  const runners = running ? [] : await findRunners();
  // After a crash, a daemon is started first, because it cleans up the runner, its agents and their threads.
  const mayHaveCrashed = runners.length > 0 || existsSync(paths.announcement);
  const client = running ?? (mayHaveCrashed ? await connect().catch(() => undefined) : undefined);
  if (client) await endDaemon(client, false);
  const survivors = takeSurvivors(paths);
  for (const { pid, owner } of runners) {
    const tree = new ProcessTree(owner);
    await tree.endOne(pid, RUNNER_GRACE_MS);
    survivors.push(...(await tree.end()));
  }
  if (survivors.length) throw new Error(`The daemon has stopped. ${describeSurvivors([...new Set(survivors)])}`);
  const otherwise = runners.length
    ? 'No daemon was running. Ended the agents that an earlier daemon had left.'
    : 'No daemon runs.';
  const stopped = running !== undefined || runners.length > 0;
  report(options, { stopped }, running ? 'Stopped the daemon and every agent.' : otherwise);
}

async function announce(client: Client, verb: string, options: JsonOption): Promise<void> {
  const now = await client.call('status');
  const kept = now.liveAgents ? `, with ${counted(now.liveAgents, 'live agent')}` : '';
  report(
    options,
    { running: true, url: client.url, ...now },
    `${verb} at ${client.url}, pid ${now.pid}${kept}.`,
    ...problemLines(now.configProblems),
  );
}
