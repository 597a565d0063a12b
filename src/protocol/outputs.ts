// The summary and the response schema of each API call.

import { z } from 'zod';
import { AgentCheck, AgentInfo, Catalog, Finding } from './agents.ts';
import { FileContent, FilePlace, FolderListing, SavedFile } from './files.ts';
import { BranchState, FileList, Patch, Setup } from './git.ts';
import { AgentProblem, ImportJob, ListedSession } from './imports.ts';
import { BranchDetails, Merge } from './merge.ts';
import { Notification } from './notifications.ts';
import { SavedPrompt } from './prompts.ts';
import { Issue, PullRequest, PullRequestDetails } from './pull-requests.ts';
import { Attachment, Item, ItemPage, Message, Task, Thread, ThreadSummary, TurnPage, TurnRecord } from './records.ts';
import { Device, Machine, TailscaleState } from './remote.ts';
import { Ending, WorktreeContents } from './removal.ts';
import { RewindPreview, RewindSummary, UndoPreview } from './rewind.ts';
import type { CallName } from './routes.ts';
import { Schedule } from './schedules.ts';
import { DevServer, ListeningPort } from './serving.ts';
import { ConfigView, ProjectFileView } from './settings-files.ts';
import { McpSignIn, ThreadTools } from './thread-tools.ts';
import { Pause, ThreadLimits } from './unattended.ts';
import { ThreadCost, UsageReport } from './usage.ts';
import { KeptWorktree, ListedWorktree, Readiness } from './worktrees.ts';

const done = z.object({});
const isOpen = z.object({ open: z.boolean() });
const profileRemoval = z.object({
  threads: z
    .number()
    .describe('The threads that use it. They take no message until they are switched to another agent'),
  folder: z.string().optional().describe('Its own folder, which is never deleted'),
  isDefault: z.boolean().describe('It is the default agent, in general or for a project. That setting is removed too'),
});
const receipt = Message.pick({ id: true, state: true });
const trust = z.object({
  cwd: z.string(),
  trusted: z.boolean().describe('An agent may start here: the user said so, or nothing was found'),
  findings: z.array(Finding),
});

const pullRequest = z.object({ pullRequest: PullRequest.optional() });

const call = <Schema extends z.ZodType>(summary: string, schema: Schema) => ({ summary, schema });

const followedMerge = Merge.extend({
  threadStatus: ThreadSummary.shape.status,
  pause: Pause.optional().describe('The thread waits at a limit, and the merge with it'),
  output: z.string().describe("The end of the check's output"),
});

export const OUTPUTS = {
  status: call(
    'The running daemon',
    z.object({
      version: z.string(),
      outdated: z.boolean().describe('Its program has been replaced on disk since it started'),
      pid: z.number(),
      runnerPid: z.number().nullable(),
      startedAt: z.number(),
      liveAgents: z.number(),
      home: z.string().describe("The user's home folder"),
      dataFolder: z.string(),
      paired: z.boolean().optional().describe('The caller is a paired device'),
      configProblems: z
        .array(z.string())
        .optional()
        .describe("Why the config, a part of it, or a project's command is not in force"),
    }),
  ),
  getConfig: call('The config, without its secrets', ConfigView),
  changeConfig: call(
    'Change keys of the config file, and apply it',
    ConfigView.extend({
      movedTo: z.string().optional().describe('For a browser, if `port` has changed: a link that signs it in there'),
    }),
  ),
  getProjectFile: call("The `.afterturn.json` of a folder's project", ProjectFileView),
  changeProjectFile: call('Change keys of that file. A command that is given is approved by that', ProjectFileView),
  openApi: call('This document', z.record(z.string(), z.unknown())),
  shutDown: call('End the daemon', done),
  backUp: call(
    'Copy the database, attachments, snapshots and config into a folder that can serve as a data folder',
    z.object({
      path: z.string(),
      worktreesOutside: z.array(z.string()).describe('Worktrees outside the data folder. No worktree is copied'),
    }),
  ),
  createSignInLink: call('A link that signs one browser in, once', z.object({ url: z.string() })),
  signIn: call("Trade a link's code for a browser's own token. Needs no token", z.object({ token: z.string() })),
  createPairingLink: call(
    'A link that pairs one device, once',
    z.object({
      url: z.string(),
      expiresAt: z.number(),
      loopbackOnly: z
        .boolean()
        .describe('Tailscale is off and there is no `remoteAccess`, so the device must forward the port'),
    }),
  ),
  listDevices: call(
    'The paired devices and signed-in browsers',
    z.object({
      devices: z.array(Device),
      ownId: z.string().optional().describe('The id of the calling device'),
      tailscale: TailscaleState.optional().describe('Present while Tailscale Serve is turned on'),
    }),
  ),
  startTailscale: call(
    'Serve paired devices through Tailscale Serve, also after a restart',
    z.object({ url: z.string() }),
  ),
  stopTailscale: call('Stop serving through Tailscale. Devices stay paired', done),
  cancelCall: call(
    'Cancel the call with this Idempotency-Key, if it has not arrived yet',
    z.object({ arrived: z.boolean() }),
  ),
  revokeDevice: call("End a device's token and its live connections", done),

  listMachines: call('The other machines whose threads show here', z.object({ machines: z.array(Machine) })),
  addMachine: call('Connect to a machine, and save it if the connection works', Machine),
  reconnectMachine: call('Retry the connection to an unreachable machine now', Machine),
  removeMachine: call('Forget a machine. Its threads keep running on that machine', done),

  listAgents: call(
    'The configured agents',
    z.object({
      agents: z.array(AgentInfo),
      defaultAgent: z.string(),
      project: z.string().optional().describe('The key of `projects` in the config that applies to `cwd`'),
      variesByProject: z.boolean().optional().describe('Some projects have their own defaults, which `cwd` gives'),
    }),
  ),
  addAccount: call(
    'Add a profile of this agent that has its own sign-in',
    z.object({ name: z.string(), label: z.string(), folder: z.string() }),
  ),
  previewRemoveProfile: call('What removing a profile would affect', profileRemoval),
  removeProfile: call('Remove a profile from the config. Its folder and its threads stay', profileRemoval),
  getAgentTerminal: call("Whether an agent's terminal is open. A WebSocket on this path attaches to it", isOpen),
  openAgentTerminal: call("Start a shell with the agent's own command typed, and not run", done),
  closeAgentTerminal: call("End an agent's terminal", isOpen),
  checkAgent: call('Whether an agent is installed and signed in', AgentCheck),
  getCatalog: call("An agent's models, permission modes and slash commands", Catalog),
  startDemo: call('Start the scripted demo in a fresh sample repository', Thread),

  listProjects: call('Folders with threads, most recent first', z.object({ projects: z.array(z.string()) })),
  listFolders: call(
    'The subfolders of a folder',
    z.object({ path: z.string(), parent: z.string().optional(), folders: z.array(z.string()) }),
  ),
  findFiles: call("A folder's files whose paths match", z.object({ files: z.array(z.string()) })),
  getTrust: call('Whether an agent may start in a folder', trust),
  setTrust: call('Trust a folder, or revoke its trust', trust),

  listThreads: call(
    'Threads, most recent first. The first page also has every thread that is pinned, not idle or unfinished',
    z.object({ threads: z.array(ThreadSummary), next: z.string().optional() }),
  ),
  createThread: call('Make a thread. No agent starts until a message is sent', Thread),
  getThread: call('A thread with its newest turns, streaming text included', Thread),
  updateThread: call(
    'Rename, pin, archive, or change the agent, model, effort or permission mode',
    ThreadSummary.extend({ keptWorktree: KeptWorktree.optional().describe('After archiving, a worktree that stays') }),
  ),
  previewArchive: call('What archiving a thread would end', z.object({ endings: z.array(Ending) })),
  previewDelete: call(
    'What deleting a thread would end, and the work that exists only in its worktree',
    z.object({
      endings: z.array(Ending),
      worktree: WorktreeContents.optional(),
      versionsId: z.string().optional().describe('Identifies the endings of the kind `version`, for `deleteThread`'),
    }),
  ),
  checkFolder: call(
    "Whether a thread's folder, worktree or project is gone",
    z.object({
      missing: z
        .object({
          folder: z.string(),
          message: z.string(),
          isRemoved: z.boolean().optional().describe('Archiving removed it'),
        })
        .optional(),
    }),
  ),
  moveThread: call(
    'Point an idle thread at the new place of its folder',
    z.object({
      thread: ThreadSummary,
      others: z.array(z.string()).describe('Other idle threads that used the same missing folder and were moved too'),
    }),
  ),
  deleteThread: call(
    'Stop everything in a thread and delete it',
    z.object({
      keptWorktree: KeptWorktree.optional(),
      savedVersions: z
        .string()
        .optional()
        .describe(
          'The folder where file versions were saved that may be your own work and existed only in the undo history',
        ),
    }),
  ),
  rewind: call(
    'Remove a turn and all later turns from an idle thread',
    z.object({
      message: Message.pick({ text: true, attachments: true }).optional().describe('The message that began the turn'),
      files: RewindPreview.optional().describe('What was done to files'),
      sentId: z.string().optional().describe('The id of the message that was sent with `text`'),
    }),
  ),
  listOpenings: call(
    'Every turn with what began it, to choose where to rewind or fork',
    z.object({
      turns: z.array(
        TurnRecord.pick({ id: true, status: true, startedAt: true }).extend({
          about: z.string().describe("The start of its message, or a continuation's cause"),
          itemId: z.string().optional().describe('The item that holds the whole message'),
        }),
      ),
    }),
  ),
  forkThread: call('Create a thread that continues from a turn of this one, in the same folder', Thread),
  warmAgent: call('Start an agent ahead of a new thread with this id, folder and settings; nothing is stored', done),
  warmThread: call('Start the agent ahead of a message', done),
  listTurns: call('Earlier turns', TurnPage),
  listItems: call(
    "A turn's earlier items, or a subagent's transcript",
    ItemPage.extend({ hasLaterItems: z.boolean().optional().describe('With `after`: more items follow this page') }),
  ),
  getItem: call('One item, unclipped', Item),
  getTask: call('One task, unclipped', Task),

  listSessions: call(
    'The sessions that the agents have stored, most recent first',
    z.object({ sessions: z.array(ListedSession), problems: z.array(AgentProblem) }),
  ),
  startImport: call('Begin to import sessions as threads, or to bring their threads up to date', ImportJob),
  getImport: call("An import's progress. While it runs, this waits a moment for its end", ImportJob),
  cancelImport: call('End an import. What it has stored is kept, and the next import continues from there', done),
  catchUp: call(
    "Import any work done in the agent's own terminal. Sending a message does this automatically",
    z.object({
      turns: z.number().describe('How many turns were added to the thread'),
      asideIds: z
        .array(z.string())
        .optional()
        .describe('Separate threads that were created for work that could not be added to this one'),
      problem: z.string().optional(),
    }),
  ),
  getResumeCommand: call(
    "The shell command that resumes a thread in its agent's own terminal, once it has a session",
    z.object({
      command: z.string().optional(),
      sessionId: z.string().optional().describe('Import this session to get the work that was done in that terminal'),
    }),
  ),

  sendMessage: call('Send a message. It is on disk when this answers', receipt),
  updateMessage: call('Edit or move a queued message', receipt),
  withdrawMessage: call('Withdraw a queued message', receipt),
  restoreMessage: call('Put a withdrawn message back in its place', receipt),
  sendMessageNow: call('Send a queued message now. On a busy thread it joins the running turn by default', receipt),
  resumeQueue: call('Resume the queue, so that held messages are sent', done),
  listSavedPrompts: call(
    "The user's saved prompts, then the project's. `changeConfig` and `changeProjectFile` change them",
    z.object({
      prompts: z.array(SavedPrompt),
      problems: z.array(z.string()).describe('What is wrong with their files'),
    }),
  ),
  listRecentPrompts: call(
    'The distinct messages that the user has sent lately, the newest first',
    z.object({ prompts: z.array(z.object({ threadId: z.string(), text: z.string(), at: z.number() })) }),
  ),
  uploadAttachment: call('Store the request body as a file that a message can carry', Attachment),
  getAttachment: call("An attachment's bytes", z.custom<Uint8Array>()),
  openPreview: call(
    "Serve one of a thread's ports at an origin of its own, to the calling device",
    z.object({
      origin: z.string(),
      url: z.string().describe('A link that signs a browser in to that origin. It works once'),
      expiresAt: z.number(),
    }),
  ),
  getPicture: call("The bytes of a picture in the thread's folder", z.custom<Uint8Array>()),

  search: call(
    "Items, tasks' output and titles that hold some text, newest first: this machine's, then each other one's",
    z.object({
      hits: z.array(
        z.object({
          threadId: z.string(),
          itemId: z.string().describe("Of kind `task` or `title`: the task's or the thread's id"),
          snippet: z.string().describe('One line of plain text around the match'),
          threadTitle: z.string(),
          machine: z.string().optional(),
          kind: z.string().describe("The item's, or `task` for a task's output, or `title`"),
          turnId: z.string().optional(),
          turnSeq: z.number().optional().describe("That turn's `seq`, to page from"),
          taskId: z.string().optional().describe("Set for a task's output, and in a subagent's transcript"),
          at: z.number(),
        }),
      ),
      next: z.string().optional().describe('Set while there is more to look through, also after a short page'),
      indexing: z.boolean().describe('The index is behind. Searches are slower, but their results are complete'),
      skipped: z.string().optional().describe('A machine that did not answer, and was not searched'),
    }),
  ),
  getTerminal: call(
    "Whether a thread's terminal is open. A WebSocket on this path attaches to it",
    z.object({ open: z.boolean(), names: z.array(z.string()).describe("All of the thread's open terminals") }),
  ),
  openTerminal: call("Start a shell in the thread's folder, unless it has one of that name", done),
  closeTerminal: call("End a thread's terminal and all that was started in it", done),

  getDevServer: call(
    "A thread's dev server with the end of its output, and the ports that the thread listens on",
    z.object({ devServer: DevServer.optional(), ports: z.array(ListeningPort), output: z.string() }),
  ),
  startDevServer: call(
    'Start the dev server with $PORT set, unless it is up. Its `url` appears in the thread once it answers',
    z.object({ devServer: DevServer.optional() }),
  ),
  stopDevServer: call('End the dev server and all that it started', done),
  updateTask: call('Mark a running command as a dev server, or as work that is waited for', done),

  previewStop: call('What a stop with this scope would end', z.object({ endings: z.array(Ending) })),
  stop: call('Cancel the running turn, or with scope `all` end every task and process too', done),
  stopTask: call('End one task', done),
  answerRequest: call('Answer an approval, a question or a plan', done),

  listNotifications: call(
    'The latest notifications, newest first, with how each was delivered',
    z.object({ notifications: z.array(Notification) }),
  ),
  testNotification: call('Send a test by every channel, and wait for the outcome', Notification),
  getPushKey: call("The `applicationServerKey` for a browser's push subscription", z.object({ publicKey: z.string() })),
  subscribePush: call('Send pushes to this subscription until the calling device is revoked', done),
  unsubscribePush: call('Stop sending pushes to a subscription', done),

  listSchedules: call('Scheduled messages, soonest first', z.object({ schedules: z.array(Schedule) })),
  createSchedule: call('Send a message later, or on a cron pattern', Schedule),
  updateSchedule: call('Edit, pause or resume a schedule', Schedule),
  deleteSchedule: call('Remove a schedule', done),
  carryOn: call(
    'After a usage limit, continue when it resets, or now with another agent',
    z.object({ schedule: Schedule.optional() }),
  ),

  getLimits: call("The limits of a thread's automatic work, and how much is used", ThreadLimits),
  setLimits: call("Set a thread's own limits", ThreadLimits),
  goOn: call('Continue automatic work that is paused at a limit', ThreadSummary),

  getProjectCheck: call(
    "The `check` command in a folder's `.afterturn.json`",
    z.object({ command: z.string().optional() }),
  ),
  listTriggers: call(
    'The triggers that are waiting, and the checks that are under way',
    z.object({ triggers: z.array(z.object({ threadId: z.string(), task: Task })) }),
  ),
  createTrigger: call('Wake the agent once when something happens. `stopTask` stops the trigger', Task),
  postToTrigger: call('Fire a trigger through its secret URL. The body is quoted to the agent', done),

  getCost: call("A thread's cost by agent, and the turns that it leaves out", ThreadCost),
  getUsage: call('Tokens and cost by day, project, agent and model, and plan limits', UsageReport),

  callTool: call('One of the tools of `afterturn mcp`', z.object({ text: z.string(), isError: z.boolean() })),

  getRepository: call("A folder's branch and remote, or the error `git_off` with why it has none", BranchState),
  getSetup: call(
    "A worktree's setup command, with the end of its output",
    Setup.extend({ output: z.string(), dropped: z.number().describe('Characters before `output`') }),
  ),
  runSetup: call("Run a worktree's setup command again, or run another. Messages wait for it", Setup),
  getReadiness: call("A worktree's setup command, its dependencies, and the ignored files that it lacks", Readiness),
  copyIgnoredFiles: call("Copy ignored files from the project to a thread's worktree", Readiness),
  listWorktrees: call(
    'The worktrees on disk, also those of deleted threads',
    z.object({ worktrees: z.array(ListedWorktree) }),
  ),
  removeWorktree: call(
    'Remove a worktree and archive its threads. Its branch stays',
    z.object({ keptWorktree: KeptWorktree.optional() }),
  ),
  getDiff: call('The files that a turn or a branch changed, or that are uncommitted. Waits for a snapshot', FileList),
  getDiffVersion: call(
    'A value that changes when its checkout does. Cheaper than a diff',
    z.object({ version: z.string() }),
  ),
  getFile: call("A file of a thread's checkout, as text", FileContent),
  saveFile: call('Save a file, unless it has changed since that version', SavedFile),
  getFileBytes: call("The bytes of a file of a thread's checkout", z.custom<Uint8Array>()),
  listFiles: call("A folder of a thread's checkout", FolderListing),
  searchFiles: call("The checkout's files whose paths match, best first", z.object({ files: z.array(z.string()) })),
  locateFiles: call(
    'The file that each name in a text means, or `null`',
    z.object({ files: z.array(FilePlace.nullable()) }),
  ),
  getPatch: call('The changed lines between two versions of a file', Patch),
  getPatches: call(
    'The patches of several files, in order. Past 10 MiB of files, ask again for the rest',
    z.object({ patches: z.array(Patch) }),
  ),
  getBlob: call("A file version's bytes", z.custom<Uint8Array>()),
  getThreadTools: call(
    "The MCP servers and skills of a thread's agent. It starts an agent that was released",
    ThreadTools,
  ),
  reconnectMcpServer: call('Have the agent connect to an MCP server again', ThreadTools),
  startMcpSignIn: call("Start the agent's own sign-in to an MCP server", McpSignIn),
  finishMcpSignIn: call('Finish a sign-in whose redirect did not reach the agent', ThreadTools),
  restartAgent: call("Restart a thread's agent on its session, so that it reads its configuration again", done),
  askQuestion: call(
    "Ask a thread's agent a side question. It uses no tools and stays out of the conversation",
    z.object({ answer: z.string() }),
  ),
  draftText: call(
    "Have a thread's agent draft a commit message, a pull request or a title. Nothing is saved",
    z.object({ title: z.string().describe('The title, or the subject of a commit'), body: z.string() }),
  ),
  cancelQuestion: call(
    'Cancel a side question or a draft',
    z.object({ cancelled: z.boolean().describe('False if it has ended or has not arrived') }),
  ),
  markViewed: call('Mark files of a diff as viewed or not, until they change', z.object({ viewed: z.boolean() })),
  discard: call(
    "Discard a file's change or one hunk, unless the file has changed since the diff",
    z.object({ rewindId: z.string().describe('Pass it to `undoRewind`'), paths: z.array(z.string()) }),
  ),
  previewRewind: call('Preview restoring the files to their state before a turn', RewindPreview),
  listRewinds: call(
    'The rewinds and undos that can be undone, newest first',
    z.object({ rewinds: z.array(RewindSummary) }),
  ),
  previewUndo: call('Preview undoing a rewind or an undo', UndoPreview),
  undoRewind: call('Bring back the turns and files that a rewind or an undo replaced', UndoPreview),
  getBranchStatus: call("How a worktree stands to its base and to the project's other threads", BranchDetails),
  updateFromBase: call("Queue an update of a worktree's branch from its base", Merge),
  merge: call('Queue a merge of a worktree into its base', Merge),
  getMerge: call("A thread's latest merge or update", followedMerge),
  cancelMerge: call('Take a merge or an update out of the queue', followedMerge),
  commit: call("Commit in a thread's checkout", z.object({ commit: z.string(), paths: z.array(z.string()) })),
  push: call("Push a thread's branch", z.object({ remote: z.string(), branch: z.string() })),
  createPullRequest: call("Push a thread's branch and open a pull request with gh or glab", pullRequest),
  refreshPullRequest: call("Look up a thread's pull request now, without waiting for the next poll", pullRequest),
  getPullRequest: call(
    "A thread's pull request and its comments, as they were when last looked up",
    PullRequestDetails,
  ),
  sendPullRequestFeedback: call(
    "Wake the agent with failed checks' logs or with comments",
    z.object({ sent: z.array(z.string()).describe('Their ids') }),
  ),
  keepGreen: call(
    'Turn "Keep it green" on, or change its settings. Stopping its task turns it off',
    PullRequestDetails,
  ),
  mergePullRequest: call("Merge a thread's pull request on its forge", pullRequest),
  getIssue: call('Read an issue, to start a thread from it', Issue),
} satisfies Record<CallName, { summary: string; schema: z.ZodType }>;

export type Output<Name extends CallName> = z.output<(typeof OUTPUTS)[Name]['schema']>;
