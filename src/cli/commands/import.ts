import { type Command, Option } from 'commander';
import type { Client } from '../../client/client.ts';
import { AfterturnError } from '../../protocol/errors.ts';
import type { AgentProblem, ImportJob, ImportResult, ListedSession } from '../../protocol/imports.ts';
import type { Input } from '../../protocol/inputs.ts';
import { isInside } from '../../system/paths.ts';
import { daemon } from '../daemon.ts';
import { CommandError } from '../exit.ts';
import { add } from '../grammar.ts';
import { currentFolder, namedThread } from '../ids.ts';
import { Screen } from '../terminal/screen.ts';
import { oneLine } from '../text/clean.ts';
import { ago, counted, dotted, excerpt, shortId, shownPath } from '../text/format.ts';
import { type JsonOption, note, paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';

interface ImportOptions extends JsonOption {
  all?: boolean;
  here?: boolean;
  agent?: string;
  thread?: string;
  machine?: string;
}

export function define(program: Command): void {
  add(program, 'import [session...]', "list or import sessions from the agents' own terminals", importSessions)
    .option('-a, --all', 'import all that are new or have changed')
    .option('--agent <name>', "only this agent's sessions")
    .option('--here', 'only those in or below this folder')
    .addOption(new Option('--machine <name>', 'use the sessions on the named machine').conflicts(['here', 'thread']))
    .addOption(
      new Option(
        '-t, --thread <thread>',
        "import the work that was done on this thread in its agent's terminal",
      ).conflicts(['all', 'agent', 'here']),
    );
}

async function importSessions(named: string[], options: ImportOptions): Promise<void> {
  if (named.length && (options.all || options.here || options.thread !== undefined))
    throw new AfterturnError('invalid_input', 'Name sessions, or use --all, --here or --thread, but not both.');
  const client = await daemon();
  if (!options.all && !named.length && options.thread === undefined) return list(await found(client, options), options);
  const wanted = await wantedOf(client, named, options);
  const job = await follow(client, await client.call('startImport', wanted), wanted.machine, options);
  const count = (outcome: ImportResult['outcome']) => job.results.filter((one) => one.outcome === outcome).length;
  const [imported, updated, failed] = [count('imported'), count('updated'), count('failed')];
  const outcome = dotted(
    imported && `Imported ${counted(imported, 'session')}`,
    updated && `${updated} brought up to date`,
  );
  report(options, job, `${outcome || 'Nothing new to import'}.`);
  warnOf(job.problems);
  if (job.state === 'cancelled')
    throw new CommandError('interrupted', 'Cancelled. Import again to continue where it stopped.');
  if (failed) throw new CommandError('failed', `${counted(failed, 'session')} could not be imported.`);
}

async function wantedOf(
  client: Client,
  named: string[],
  options: ImportOptions,
): Promise<Input<'startImport'> & { machine?: string }> {
  const { agent, all, here, thread, machine } = options;
  if (thread !== undefined) {
    const { threadId, summary } = await namedThread(thread);
    const { sessionId } = await client.call('getResumeCommand', { threadId });
    if (!sessionId) throw new CommandError('not_found', 'That thread has no session to import from.');
    return { agent: summary.agent, machine: summary.machine, sessions: [sessionId] };
  }
  if (!all || !here) return { agent, machine, sessions: all ? undefined : named };
  const { sessions } = await found(client, options);
  return { agent, sessions: sessions.flatMap(({ id, state }) => (state === 'owned' ? [] : id)) };
}

async function found(client: Client, { agent, here, machine }: ImportOptions) {
  const { sessions, problems } = await client.call('listSessions', { agent, machine });
  const folder = here && currentFolder();
  return { sessions: sessions.filter(({ cwd }) => !folder || isInside(folder, cwd)), problems };
}

async function list(listed: { sessions: ListedSession[]; problems: AgentProblem[] }, options: JsonOption) {
  const wanted = listed.sessions.filter(({ state }) => state !== 'owned');
  // The end of each id is shown, because some agents' ids begin with the time and Pi's ids are paths.
  const rows = wanted.map(({ id, state, archived, updatedAt, agent, cwd, title }) => [
    oneLine(id.replace(/\.jsonl$/, '').slice(-12)),
    archived && state === 'new' ? 'archived' : state,
    ago(updatedAt),
    excerpt(agent),
    shownPath(cwd),
    excerpt(title),
  ]);
  report(
    options,
    listed,
    ...(rows.length ? await table(rows, ['ID', 'STATE', 'ACTIVE', 'AGENT', 'FOLDER', 'TITLE']) : []),
  );
  if (!options.json) note(rows.length ? 'Import some by id, or all with --all.' : 'There is no session to import.');
  warnOf(listed.problems);
}

async function follow(
  client: Client,
  started: ImportJob,
  machine: string | undefined,
  { json }: JsonOption,
): Promise<ImportJob> {
  const screen = new Screen(process.stderr);
  const results: ImportResult[] = [];
  const importId = started.id;
  let job = started;
  const cancel = () => void client.call('cancelImport', { importId, machine }).catch(() => process.exit(130));
  process.once('SIGINT', cancel);
  screen.liveRows = () => (job.current ? [paint.dim(progressOf(job, job.current))] : []);
  try {
    do {
      job = await client.call('getImport', { importId, machine, from: results.length });
      results.push(...job.results);
      screen.print(json ? [] : job.results.flatMap(linesOf));
    } while (job.state === 'running');
  } finally {
    screen.close();
    process.off('SIGINT', cancel);
  }
  return { ...job, results };
}

function progressOf({ finished, total }: ImportJob, { title, turns, fraction }: NonNullable<ImportJob['current']>) {
  return dotted(
    `${finished + 1} of ${total}`,
    `${Math.floor(fraction * 100)}%`,
    counted(turns, 'turn'),
    excerpt(title),
  );
}

function linesOf({ outcome, threadId, title, turns, skipped, problem }: ImportResult): string[] {
  const line = dotted(threadId && shortId(threadId), excerpt(title, 60), turns && counted(turns, 'turn'));
  return [
    `${(problem ? paint.red : paint.green)(outcome.padEnd(9))} ${line}`,
    ...(problem ? [`  ${oneLine(problem)}`] : []),
    ...Object.entries(skipped).map(([why, count]) =>
      paint.yellow(`  skipped ${counted(count, 'record')} ${oneLine(why)}`),
    ),
  ];
}

function warnOf(problems: AgentProblem[]): void {
  for (const { agent, message } of problems)
    note(paint.yellow(oneLine(`The sessions of ${agent} could not be listed: ${message}`)));
}
