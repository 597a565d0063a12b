import { Command } from 'commander';
import { VERSION } from '../system/build.ts';
import { add, explain, termOf, throwOnUsageError } from './grammar.ts';
import { outlineOf, storedOutline } from './outline.ts';

type LoadFile = () => Promise<{ define(program: Command): void | Promise<void> }>;

/** The command files, under their headings in the help. Each key lists the commands that its file defines. */
const COMMAND_FILES: Record<string, Record<string, LoadFile>> = {
  'Start and follow': {
    run: () => import('./commands/run.ts'),
    send: () => import('./commands/send.ts'),
    prompt: () => import('./commands/prompt.ts'),
    watch: () => import('./commands/watch.ts'),
    wait: () => import('./commands/wait.ts'),
    demo: () => import('./commands/demo.ts'),
    open: () => import('./commands/open.ts'),
    preview: () => import('./commands/preview.ts'),
    terminal: () => import('./commands/terminal.ts'),
    codex: () => import('./commands/codex.ts'),
    mcp: () => import('./commands/mcp.ts'),
  },
  Inspect: {
    'ls list': () => import('./commands/ls.ts'),
    show: () => import('./commands/show.ts'),
    tasks: () => import('./commands/tasks.ts'),
    search: () => import('./commands/search.ts'),
    export: () => import('./commands/export.ts'),
  },
  'Answer and steer': {
    'allow deny answer': () => import('./commands/answer.ts'),
    'ask draft': () => import('./commands/ask.ts'),
    stop: () => import('./commands/stop.ts'),
    queue: () => import('./commands/queue.ts'),
    set: () => import('./commands/set.ts'),
    models: () => import('./commands/models.ts'),
    'tools restart': () => import('./commands/tools.ts'),
  },
  'Review and publish': {
    file: () => import('./commands/file.ts'),
    'diff comment': () => import('./commands/diff.ts'),
    'discard viewed': () => import('./commands/discard.ts'),
    worktrees: () => import('./commands/worktree-list.ts'),
    'fanout compare setup': () => import('./commands/worktrees.ts'),
    'branch update-branch merge': () => import('./commands/merge.ts'),
    'commit push': () => import('./commands/publish.ts'),
    pr: () => import('./commands/pull-request.ts'),
  },
  'Rewind, fork and import': {
    'turns rewind rewinds fork': () => import('./commands/rewind.ts'),
    import: () => import('./commands/import.ts'),
  },
  'Triggers, schedules, notifications and usage': {
    trigger: () => import('./commands/trigger.ts'),
    'limits go-on': () => import('./commands/limits.ts'),
    'schedule carry-on': () => import('./commands/schedule.ts'),
    notifications: () => import('./commands/notifications.ts'),
    usage: () => import('./commands/usage.ts'),
  },
  'Manage threads': {
    'rename pin done archive rm': () => import('./commands/manage-threads.ts'),
    move: () => import('./commands/move.ts'),
  },
  'Other machines and phones': {
    machine: () => import('./commands/machine.ts'),
    bridge: () => import('./commands/bridge.ts'),
    'pair device': () => import('./commands/device.ts'),
  },
  'Configure and maintain': {
    trust: () => import('./commands/trust.ts'),
    doctor: () => import('./commands/doctor.ts'),
    agents: () => import('./commands/agents.ts'),
    config: () => import('./commands/config.ts'),
    daemon: () => import('./commands/daemon.ts'),
    serve: () => import('./commands/serve.ts'),
    service: () => import('./commands/service.ts'),
    backup: () => import('./commands/backup.ts'),
    completion: () => import('./commands/completion.ts'),
  },
};

const HELP_WORDS = ['--help', '-h', 'help'];

const EXAMPLES = `
Examples:
  afterturn demo                        see it work, with no account
  afterturn run "fix the failing test"  start a thread here and follow it
  git diff | afterturn run "review"     add piped input to the prompt
  afterturn send last -f "now commit"   continue the latest thread here

With no command, the web app opens.`;

/**
 * Builds the parser for a command line. To start quickly, it loads only the file that defines the typed command. If no
 * file lists that word, it loads them all, unless the stored outline is enough.
 */
export async function loadProgram(words: string[] = []): Promise<Command> {
  const program = throwOnUsageError(new Command('afterturn'))
    .description('Run coding agents, and see all that they do between turns.')
    .usage('[command] [options]')
    .version(VERSION)
    .option('--json', 'print JSON; when following a thread, one event per line')
    .configureHelp({ showGlobalOptions: true, subcommandTerm: termOf })
    .addHelpText('after', EXAMPLES);
  const [firstWord = '', ...rest] = words.filter((word) => word !== '--json');
  if (firstWord === '--version' || firstWord === '-V') return program;
  const files = Object.entries(COMMAND_FILES).flatMap(([heading, group]) =>
    Object.entries(group).map(([names, load]) => ({ heading, names: names.split(' '), load })),
  );
  const filesOf = (word = '') => files.filter(({ names }) => names.includes(word));
  // `complete -- run --ag` needs the file of `run` and its own, once the word `run` is finished.
  const completed = firstWord === 'complete' && rest.length > 2 ? filesOf(rest[1]) : [];
  const named = completed.length ? [...new Set([...completed, ...filesOf('completion')])] : filesOf(firstWord);
  const isFirstTab = firstWord === 'complete' && rest.length <= 2;
  const outline = isFirstTab || (HELP_WORDS.includes(firstWord) && !rest.length) ? storedOutline() : undefined;
  for (const { heading, names, load } of named.length ? named : files) {
    program.commandsGroup(`${heading}:`);
    const listed = isFirstTab && names.includes('completion') ? undefined : outline;
    if (!listed) await (await load()).define(program);
    for (const { name, term, summary } of listed ?? [])
      if (names.includes(name)) program.command(term).description(summary);
  }
  add(program.helpCommand(false), 'help [command...]', 'explain a command', (words: string[]) =>
    explain(program, words),
  );
  return program;
}

/** The build calls this. */
export const makeOutline = async () => outlineOf(await loadProgram());
