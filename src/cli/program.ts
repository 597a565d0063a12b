// The command line's grammar.

import { Argument, Command, Option } from 'commander';
import { RANK_NAMES } from '../protocol/ranks.ts';
import { VERSION } from '../system/build.ts';
import { addAwayCommands } from './away.ts';
import { add, addGroup, explain, refusing, termOf } from './grammar.ts';
import { from } from './handlers.ts';
import {
  repeated,
  wholeNumber,
  withFollowing,
  withMessage,
  withSettings,
  withVerbose,
  withWorktree,
} from './options.ts';

const EXAMPLES = `
Examples:
  afterturn demo                        see it work, with no account
  afterturn run "fix the failing test"  start a thread here and follow it
  git diff | afterturn run "review"     add piped input to the prompt
  afterturn send last -f "now commit"   go on in the latest thread here

With no command, the web app opens.`;

export const program = refusing(new Command('afterturn'))
  .description('Run coding agents, and see all that they do between turns.')
  .usage('[command] [options]')
  .version(VERSION)
  .option('--json', 'print JSON; one event a line where a thread is followed')
  .configureHelp({ showGlobalOptions: true, subcommandTerm: termOf })
  .addHelpText('after', EXAMPLES);

program.commandsGroup('Start and follow:');
const run = add(program, 'run', 'start a thread in this folder and follow it until all is done', from('run', 'run'))
  .option('-C, --cwd <folder>', 'work in this folder')
  .option('--machine <name>', 'work on another machine; needs -C')
  .option('--agent <name>', 'the agent; `afterturn doctor` lists them')
  .option('--title <title>', "the thread's title")
  .addOption(new Option('-d, --detach', "print the thread's id and return").conflicts('until'));
run
  .option('-w, --worktree', 'work in a new worktree, on a new branch')
  .option('--branch <name>', "the worktree's branch");
withVerbose(withFollowing(withMessage(withSettings(withWorktree(run)))));

const send = add(program, 'send <thread>', 'send a message; on a busy thread it queues', from('send', 'send'))
  .option('-f, --follow', 'follow the answer, as `run` does')
  .addOption(
    new Option('--when-busy <how>', 'what a busy thread does with it').choices([
      'queue',
      'steer',
      'interrupt',
      'reject',
    ]),
  )
  .addOption(new Option('--steer', 'join the running turn').implies({ whenBusy: 'steer' }).conflicts('interrupt'))
  .addOption(new Option('--interrupt', 'cancel the running turn and go next').implies({ whenBusy: 'interrupt' }));
withVerbose(withFollowing(withMessage(send)));

const watch = add(program, 'watch [thread]', 'follow a thread live', from('watch', 'watch'));
withVerbose(withFollowing(watch.option('-n, --turns <count>', 'begin this many turns back', wholeNumber(1, 200), 2)));
withFollowing(add(program, 'wait [thread]', 'wait until a thread is really done', from('wait', 'wait')));
withVerbose(add(program, 'demo', 'watch a scripted session; needs no account', from('demo', 'demo')));
add(program, 'open [thread]', 'open the web app', from('open', 'open')).option(
  '--print',
  'only print the sign-in link',
);
add(
  program,
  'terminal [thread]',
  "attach to a shell in the thread's folder; Ctrl-] detaches",
  from('terminal', 'terminal'),
).option('--end', 'end it, with all that was started in it');

const codex = addGroup(program, 'codex', "use any agent from Codex's terminal UI, Desktop or IDE extension");
const withCodex = (command: Command, agent: string) =>
  command.option('--agent <name>', agent).option('--codex <path>', "Codex's own program (default: the one on PATH)");
const terminalUi = add(codex, 'open', "open Codex's terminal UI (the default)", from('codex', 'open'), {
  isDefault: true,
})
  .argument('[words...]', 'given to Codex, such as `resume --last`')
  .option('--trust', 'trust the folder without asking')
  .allowUnknownOption();
withSettings(withCodex(terminalUi, 'the agent to begin with; /model has the others'));
codex.addHelpText('after', () => `\n${terminalUi.helpInformation().replace(/\nGlobal Options.*/s, '')}`);
const setup = add(codex, 'setup', 'write the stand-in for Desktop and the IDE extension', from('codex', 'setup'));
withCodex(setup, 'give every new thread to this agent');
withCodex(add(codex, 'stand-in [words...]', 'what the stand-in runs', from('codex', 'standIn'), { hidden: true }), '');
add(program, 'mcp', 'serve the delegation tools to an MCP client, over stdio', from('mcp', 'mcp')).addOption(
  new Option('--allow <rank>', 'the most that its threads may do unasked (default: asks)').choices(RANK_NAMES),
);

program.commandsGroup('Look:');
add(program, 'ls', 'list threads', from('ls', 'ls'))
  .alias('list')
  .option('-n, --limit <count>', 'how many, besides those pinned or at work (default: 30)', wholeNumber(1, 1000))
  .option('-a, --all', 'with no limit')
  .option('--archived', 'list the archived ones')
  .option('--here', 'only those in or below this folder')
  .addOption(new Option('--machine <name>', "only that machine's").conflicts('here'))
  .addOption(
    new Option('--status <status>', 'only those with this status').choices([
      'waiting',
      'running',
      'background',
      'idle',
    ]),
  );
withVerbose(add(program, 'show [thread]', 'print a thread as it is now', from('show', 'show'))).option(
  '-n, --turns <count>',
  'how many of the latest turns',
  wholeNumber(1, 200),
  10,
);
withVerbose(
  add(program, 'tasks [thread] [task]', "list tasks, or print one's output or transcript", from('tasks', 'tasks')),
)
  .option('-f, --follow', 'follow the task until it ends')
  .option('-a, --all', 'list the tasks of every turn, not only of the latest 200');
add(program, 'search <text...>', 'find text in all threads, newest first', from('search', 'search'))
  .option('-t, --thread <thread>', 'only in this thread')
  .option('-n, --limit <count>', 'how many hits', wholeNumber(1), 20)
  .option('-a, --all', 'with no limit');
add(program, 'export [thread]', 'write a whole thread as Markdown or JSON', from('export', 'exportThread'))
  .option('-o, --output <file>', 'write to this new file; JSON if it ends in .json')
  .option('--force', 'replace the file if it exists');

program.commandsGroup('Answer and steer:');
add(program, 'allow [thread] [request]', 'allow an approval, or approve a plan', from('answer', 'allow'))
  .option('--always', 'also grant the rule that the request shows')
  .option('--mode <mode>', 'the permission mode to carry out a plan in')
  .option('-m, --message <text>', 'a note for the agent');
add(program, 'deny [thread] [request]', 'deny an approval, a plan or a question', from('answer', 'deny')).option(
  '-m, --message <text>',
  'tell the agent what to do instead',
);
add(program, 'answer <thread>', "answer the agent's questions", from('answer', 'answer'))
  .argument('<answer...>', "one for each question: an option's number or label, several as 1,3, or your own words")
  .option('--request <request>', 'which request, if several are open');
add(program, 'stop <thread> [task]', 'stop the running turn, or one task', from('stop', 'stop')).option(
  '--all',
  'end every task and process too',
);

const queue = addGroup(program, 'queue', 'list and change waiting messages');
add(queue, 'list [thread]', 'list them (the default)', from('queue', 'list'), { isDefault: true }).alias('ls');
add(queue, 'edit <thread> <message> [text...]', "replace a message's text", from('queue', 'edit'));
add(queue, 'move <thread> <message>', 'give a message another place', from('queue', 'move')).argument(
  '<place>',
  '1 is next',
  wholeNumber(1),
);
add(queue, 'withdraw <thread> [message]', 'take a message back', from('queue', 'withdraw')).alias('rm');
add(queue, 'restore <thread> <message>', 'undo a withdrawal', from('queue', 'restore'));
add(queue, 'send <thread> [message]', 'send a message now; it joins a running turn', from('queue', 'sendNow')).option(
  '--interrupt',
  'cancel the running turn instead',
);
add(queue, 'resume <thread>', 'let held messages run', from('queue', 'resume'));

withSettings(add(program, 'set <thread>', 'change the agent, model, effort or permission mode', from('set', 'set')))
  .option('--agent <name>', 'switch an idle thread to this agent, which is told of the conversation')
  .option('--reset <setting>', "go back to the agent's own model, effort or mode; repeatable", repeated);
add(program, 'models [thread]', 'list models, efforts and permission modes', from('models', 'models'))
  .option('--agent <name>', "this agent's")
  .option('--machine <name>', "that machine's")
  .option('--commands', 'list slash commands instead');

program.commandsGroup('Review and ship:');
add(program, 'diff [thread]', 'print what is uncommitted, or what a turn or the branch changed', from('diff', 'diff'))
  .addOption(new Option('--turn [turn]', 'that turn, as `afterturn turns` lists it, or the last').conflicts('branch'))
  .option('--branch [base]', 'all since the branch left its base')
  .option('--stat', 'only list the files');
add(
  program,
  'comment <thread> <comment...>',
  'send comments, each "FILE:LINE text", as one message',
  from('diff', 'comment'),
);
const fanout = add(
  program,
  'fanout',
  'give one prompt to several agents, each in a worktree',
  from('worktrees', 'fanout'),
);
withMessage(
  withWorktree(
    fanout
      .argument('<agents>', 'their names, such as claude,codex')
      .option('--machine <name>', 'work on another machine; needs -C')
      .option('-C, --cwd <folder>', 'start from this folder'),
  ),
);
add(program, 'compare [thread]', 'list their changes side by side', from('worktrees', 'compare'));
add(program, 'setup [thread]', "print a worktree's set-up output, to its end", from('worktrees', 'setup'));
const pr = addGroup(program, 'pr', 'open or look at a pull request, through gh');
const withTrustFlag = (command: Command) =>
  command.option('--trust', "trust the repository's hooks and config without asking");
const withBinding = (command: Command) =>
  withTrustFlag(command)
    .addOption(new Option('--preview', 'only say what it would take, and print an id for that').conflicts('expect'))
    .option('--expect <id>', 'do what that preview showed, or else nothing');
withBinding(
  add(program, 'commit [thread] [path...]', "commit a thread's changes, or those paths", from('ship', 'commit')).option(
    '-m, --message <text>',
    'the commit message',
  ),
);
withBinding(add(program, 'push [thread]', "push a thread's branch", from('ship', 'push')));
withTrustFlag(
  add(pr, 'status [thread]', 'print its link and checks (the default)', from('ship', 'status'), { isDefault: true }),
);
withBinding(
  add(pr, 'create [thread]', 'push the branch and open one', from('ship', 'create'))
    .option('--title <title>', 'default: the title and body come from the commits')
    .option('--body <text>', 'the description that goes with --title')
    .option('--base <branch>', 'the branch to merge into')
    .option('--draft', 'open it as a draft'),
);

program.commandsGroup('Go back, and bring history in:');
add(program, 'turns [thread]', "list a thread's turns", from('rewind', 'turns'));
const NOT_WITH_UNDO = ['files', 'onlyFiles', 'resend'];
add(program, 'rewind <thread> [turn]', 'take back a turn and all after it', from('rewind', 'rewind'))
  .option('--files', 'also take back what these turns did to files')
  .addOption(new Option('--only-files', 'take back the files, and keep the conversation').conflicts('resend'))
  .option('--resend <text>', "send this in place of that turn's message")
  .option('--preview', 'only say what would be taken back')
  .option('-f, --force', 'do not ask')
  .option('--keep <path...>', 'leave these files or folders as they are')
  .option('--include <path...>', 'also take back these, which would be left or would block it')
  .addOption(
    new Option('--undo [id]', 'bring back the turns and files of the last rewind, or of this one').conflicts(
      NOT_WITH_UNDO,
    ),
  )
  .addOption(new Option('--undo-files', 'the same as --undo').implies({ undo: true }).conflicts(NOT_WITH_UNDO));
add(program, 'rewinds [thread]', 'list the rewinds that can be undone', from('rewind', 'rewinds'));
add(program, 'fork <thread> [turn]', 'make a thread that goes on from a turn, and print its id', from('rewind', 'fork'))
  .option('--agent <name>', 'go on with this agent')
  .option('--mode <mode>', "its permission mode; by default one that is no higher than the original's")
  .option('--title <title>', "the new thread's title");
add(
  program,
  'import [session...]',
  "list or import sessions from the agents' own terminals",
  from('import', 'importSessions'),
)
  .option('-a, --all', 'import all that are new or have changed')
  .option('--agent <name>', "only this agent's")
  .option('--here', 'only those in or below this folder')
  .addOption(new Option('--machine <name>', "that machine's").conflicts(['here', 'thread']))
  .addOption(
    new Option('-t, --thread <thread>', "bring in what was added to this thread in its agent's terminal").conflicts([
      'all',
      'agent',
      'here',
    ]),
  );

addAwayCommands(program);

program.commandsGroup('Tidy:');
add(program, 'rename <thread> <title...>', 'give a thread another title', from('tidy', 'rename'));
add(program, 'pin <thread...>', 'keep threads at the top of the list', from('tidy', 'pin')).option(
  '--undo',
  'unpin them',
);
add(program, 'archive <thread...>', 'stop threads and put them away', from('tidy', 'archive'))
  .option('-f, --force', 'do not ask, even if something would end')
  .option('--undo', 'bring them back');
add(program, 'move <thread> <folder>', 'point a thread at the new place of its folder', from('move', 'move'));
add(program, 'rm <thread...>', 'delete threads for good', from('tidy', 'remove'))
  .option('-f, --force', 'do not ask, even if something would end')
  .addOption(
    new Option('--worktree <fate>', 'default: a worktree goes unless it holds work that exists only there').choices([
      'keep',
      'discard',
    ]),
  );

program.commandsGroup('Other machines and phones:');
const machine = addGroup(program, 'machine', "show other machines' threads here, through SSH");
add(machine, 'list', 'list them (the default)', from('machine', 'list'), { isDefault: true }).alias('ls');
add(machine, 'add <name>', 'connect to a machine and keep it', from('machine', 'add'))
  .argument('<where...>', 'user@host for ssh; or, after --, a command such as: kubectl exec -i POD --')
  .option('--program <path>', 'where afterturn is on that machine, if it is not on its PATH');
add(machine, 'reconnect <name>', 'try an unreachable machine now', from('machine', 'reconnect'));
add(machine, 'remove <name>', 'forget a machine; its threads go on there', from('machine', 'remove')).alias('rm');
add(program, 'bridge', 'what another machine runs here', from('bridge', 'bridge'), { hidden: true });
add(program, 'pair [name]', 'show a QR code that signs a phone in', from('device', 'pair'))
  .option('--tailscale', 'first serve paired devices on your tailnet, through Tailscale Serve')
  .option('--off', 'stop serving through Tailscale instead');
const device = addGroup(program, 'device', 'list and revoke paired devices and signed-in browsers');
add(device, 'list', 'list them (the default)', from('device', 'list'), { isDefault: true }).alias('ls');
add(device, 'revoke <device>', 'sign one out, at once and for good', from('device', 'revoke')).alias('rm');

program.commandsGroup('Set up and look after:');
add(program, 'trust [folder]', "let agents use a folder's own hooks, servers and rules", from('trust', 'trust'))
  .option('--machine <name>', 'the folder is on that machine')
  .option('--check', 'only say what the folder carries, and whether it is trusted')
  .addOption(new Option('--revoke', 'take the trust back').conflicts('check'));
add(program, 'doctor [agent]', 'check the set-up, and say how to fix it', from('doctor', 'doctor'));

const config = addGroup(program, 'config', 'find, create or check the config file');
add(config, 'path', 'print where it is', from('config', 'path'));
add(config, 'init', 'create it, with every setting explained', from('config', 'init'));
add(config, 'check', 'look for mistakes in it', from('config', 'check'));

const daemon = addGroup(program, 'daemon', 'look at, restart or stop the daemon');
add(daemon, 'status', 'say whether it runs; never starts it', from('daemon', 'status'));
add(daemon, 'start', 'start it in the background', from('daemon', 'start'));
add(daemon, 'restart', 'restart it; agents keep working', from('daemon', 'restart'));
add(daemon, 'stop', 'stop it and every agent', from('daemon', 'stop'));
add(daemon, 'logs', 'print the end of its log', from('logs', 'logs'))
  .option('-n, --lines <count>', 'how many lines', wholeNumber(0), 50)
  .option('-f, --follow', 'go on printing');

add(program, 'serve', 'run the daemon in the foreground', from('serve', 'serve')).option(
  '--port <port>',
  'listen here; 0 picks a free port',
  wholeNumber(0, 65_535),
);

const service = addGroup(program, 'service', 'start the daemon at login and after a crash');
add(service, 'install', 'write and start a systemd user unit or a launchd agent', from('service', 'install')).option(
  '--print',
  'only print the file',
);
add(service, 'run', 'what the service runs', from('supervised', 'supervised'), { hidden: true });
add(service, 'uninstall', 'remove it; agents keep working', from('service', 'uninstall'));

add(program, 'backup <folder>', 'copy all data but worktrees, while running', from('backup', 'backup'));
add(program.helpCommand(false), 'help [command...]', 'explain a command', async (words) =>
  explain(program, words as string[]),
);
add(program, 'completion', 'print the completion script of a shell', from('completion', 'script')).addArgument(
  new Argument('<shell>').choices(['bash', 'zsh', 'fish']),
);
add(program, 'complete [words...]', '', (words) => from('completion', 'complete')(program, words), { hidden: true });
