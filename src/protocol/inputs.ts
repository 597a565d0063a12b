// The input schema of each API call, without its path parameters.

import { z } from 'zod';
import { ShownFile } from './git.ts';
import { OBJECT_ID } from './git-objects.ts';
import { LIMITS } from './limits.ts';
import { MergeMethod } from './merge.ts';
import { PushSubscription } from './notifications.ts';
import { COMMAND_WARNING } from './project-commands.ts';
import { RANK_NAMES } from './ranks.ts';
import { Answer, Attachment, HoldKind, WhenBusy } from './records.ts';
import { MachineAccess, MachineName } from './remote.ts';
import { Ending } from './removal.ts';
import { SHOWN_FIELDS } from './rewind.ts';
import type { CallName } from './routes.ts';
import { TimeZone } from './schedules.ts';
import { FileChange } from './settings-files.ts';
import { AGENT_ACTIONS } from './terminal.ts';
import { UnattendedLimits } from './unattended.ts';

const limit = <Key extends keyof UnattendedLimits>(key: Key) => UnattendedLimits.shape[key].nullable();
const name = z.string().min(1).max(200);
const path = z.string().min(1).max(4096);
const title = z.string().trim().min(1).max(LIMITS.titleChars);
const text = z.string().max(LIMITS.messageChars);
const count = (max: number) => z.coerce.number<number>().int().min(1).max(max).optional();
const before = z.coerce.number<number>().optional().describe('Only records with a lower `seq`');
const after = z.coerce
  .number<number>()
  .optional()
  .describe('Use instead of `before` to get the first records with a higher `seq`');
const rewindId = name.optional().describe('The id of a rewind or an undo. Default: the newest rewind');
const questionId = name.optional().describe('An id of your choice, with which `cancelQuestion` can cancel it');
const flag = z.union([z.boolean(), z.stringbool()]).optional();
const setting = name.nullable().optional().describe("`null` goes back to the agent's own default");
/** A string that is passed to a program as an argument, and so cannot contain a NUL. */
const argument = (max: number) =>
  z
    .string()
    .min(1)
    .max(max)
    .regex(/^[^\0]*$/, 'must not hold a NUL character');
const checkoutPath = argument(4096).describe('From the root of the checkout, or absolute');
const teardown = {
  teardown: argument(10_000)
    .optional()
    .describe("Runs before the worktree is removed. Passing the repository's own command approves it"),
  skipTeardown: flag,
};
const revision = z
  .string()
  .max(200)
  .regex(/^[^-\s\0][^\s\0]*$/, 'is not a name that git takes');
const objectId = z.string().regex(OBJECT_ID).optional().describe("A file version's `id`, as a diff gives it");
const diffSource = {
  turn: name.optional().describe("A turn's id"),
  view: z.enum(['uncommitted', 'branch']).optional().describe('Default, with no `turn`: uncommitted'),
  base: revision.optional().describe('What the branch is compared with'),
};
const ignoreWhitespace = flag.describe('Treat lines that differ only in whitespace as unchanged');
const shownId = (source: string) =>
  z
    .string()
    .regex(/^[0-9a-f]{12,64}$/, 'is not the id of a preview')
    .optional()
    .describe(`The id from ${source}. If anything has changed since that preview, nothing is done`);
const terminalName = z
  .string()
  .regex(/^([1-9]\d?|run)$/, 'must be a number from 1 to 99, or "run"')
  .optional()
  .describe("Default: 1. `run` is the dev server's");
const pageSize = {
  turns: count(200),
  items: count(5000).describe('The maximum number of items per turn. A page of large items has fewer'),
  bytes: count(LIMITS.pageBytes).describe(
    'End the page with the turn that reaches this size, instead of shortening later turns',
  ),
};
const settings = { model: setting, effort: setting, mode: setting };
const moment = z.int().min(0).max(Date.UTC(9999, 0)).optional();
const attachments = z
  .array(Attachment)
  .max(LIMITS.attachmentsPerMessage)
  .optional()
  .describe('The attachments, as the upload call returned them');
const hostCommand = argument(LIMITS.triggerCommandChars).regex(/\S/, 'must not be blank');
const check = z
  .strictObject({
    command: hostCommand,
    rounds: z.int().min(1).max(LIMITS.checkRounds).optional().describe('Default: 10'),
  })
  .optional()
  .describe(`A command to run whenever the agent comes to rest, until it passes. ${COMMAND_WARNING}`);
const scheduled = {
  text: z.string().max(LIMITS.scheduledChars),
  attachments,
  at: moment.describe('Send once, at these epoch milliseconds'),
  cron: name.optional().describe('Send repeatedly, on this cron pattern of five fields'),
  timeZone: TimeZone.optional(),
};

const branchUpdate = z.strictObject({
  id: z.uuid().optional().describe("The id of the thread's latest merge or update changes nothing"),
  base: revision.optional().describe('Default: the branch that the worktree started from'),
  message: argument(30_000)
    .regex(/\S/, 'is empty')
    .optional()
    .describe("For the commits that it makes. Default: the thread's title"),
  resolve: z.boolean().optional().describe("Wake the thread's agent to fix a conflict or a failed check"),
  tries: count(LIMITS.maxMergeTries).describe(`With \`resolve\`: how often. Default: ${LIMITS.mergeTries}`),
  version: z.string().regex(OBJECT_ID).optional().describe("The status's. It is refused if the work has changed since"),
});

export const INPUTS = {
  shutDown: z.strictObject({
    keepAgents: z.boolean().optional().describe('Leave the runner and its agents working, for a restart'),
  }),
  backUp: z.strictObject({ path: path.describe('A folder that is empty or does not exist yet') }),
  createSignInLink: z.strictObject({
    threadId: z.uuid().optional(),
    cwd: path.optional().describe('If it is in a git repository, the app chooses it for a new thread'),
  }),
  signIn: z.strictObject({ code: name, name: name.optional().describe('What the device calls itself') }),
  createPairingLink: z.strictObject({ name: name.optional().describe('The name to show in the list of devices') }),
  cancelCall: z.strictObject({ threadId: name.optional().describe("The call's thread, to find its machine") }),
  addMachine: z.strictObject({ name: MachineName, ...MachineAccess.shape }),
  getCatalog: z.strictObject({
    cwd: path.optional(),
    known: flag.describe('Do not start the agent. Return the last known catalog, or empty lists'),
  }),
  warmAgent: z.strictObject({ id: z.uuid().describe('The id that the thread will get'), cwd: path, ...settings }),
  listFolders: z.strictObject({ path: path.optional().describe('A folder, or the start of its name. Default: home') }),
  findFiles: z.strictObject({ cwd: path, q: z.string().max(200) }),
  getTrust: z.strictObject({
    cwd: path,
    agent: name.optional(),
    all: flag.describe('Include the findings for every agent and for git'),
  }),
  setTrust: z.strictObject({
    cwd: path,
    trusted: z.boolean().optional().describe('Default: true'),
    shown: z
      .array(name)
      .optional()
      .describe('Trust only the findings with these digests. Default: all that the folder holds now'),
  }),
  listThreads: z.strictObject({
    archived: flag,
    prefix: name.optional().describe('Only threads whose id starts with this, archived or not'),
    after: name.optional().describe("The previous page's `next`"),
    limit: count(1000),
  }),
  createThread: z.strictObject({
    id: z.uuid().optional().describe('Repeating the call with the same id has no further effect'),
    agent: name.optional(),
    cwd: path,
    title: title.optional(),
    ...settings,
    worktree: z.boolean().optional().describe('Work in a new worktree of the repository, on a new branch'),
    branch: revision.optional().describe("The worktree's new branch. Default: named after `title`"),
    onBranch: revision
      .optional()
      .describe('Work in a new worktree on this existing branch, which may be only on a remote'),
    pullRequest: z
      .union([z.int().positive().transform(String), argument(2000)])
      .optional()
      .describe('Work in a new worktree on the pull request with this number or address'),
    base: revision.optional().describe('The commit or branch that the worktree starts from. Default: HEAD'),
    setup: z
      .union([argument(10_000), z.literal(false)])
      .optional()
      .describe("The worktree's setup command. Default: the repository's own, once you approve it by passing it here"),
    group: z.uuid().optional().describe('Give the same id to threads whose worktrees you want to compare'),
  }),
  runSetup: z.strictObject({
    command: argument(10_000)
      .optional()
      .describe("Default: the command that you gave last, or else the repository's own"),
  }),
  copyIgnoredFiles: z.strictObject({
    paths: z.array(path).min(1).max(100).describe('From `uncopied`'),
    always: z.boolean().optional().describe("Also adds them to the project's `.worktreeinclude`"),
  }),
  listWorktrees: z.strictObject({ sizes: flag.describe('`false` leaves out the sizes, which take time to count') }),
  removeWorktree: z.strictObject({
    root: path,
    version: name.optional().describe('From the list. If it is given, the work that was listed is discarded'),
    ...teardown,
  }),
  deleteThread: z.strictObject({
    ...teardown,
    worktree: z
      .enum(['keep', 'discard'])
      .optional()
      .describe('Default: the worktree and its branch are deleted unless they hold work that exists nowhere else'),
    version: name
      .optional()
      .describe('From the preview. If it is given, `discard` is refused if the work has changed since'),
    versionsId: name
      .optional()
      .describe('From the preview. If it is given, the file versions that the preview listed are deleted, not saved'),
  }),
  moveThread: z.strictObject({ cwd: path.describe("The new place of the thread's folder, worktree or project") }),
  getThread: z.strictObject(pageSize),
  updateThread: z.strictObject({
    title: title.optional(),
    pinned: z.boolean().optional(),
    archived: z.boolean().optional().describe('Archiving stops everything, and removes a merged, clean worktree'),
    keepWorktree: z.boolean().optional().describe('Archives the thread and leaves its worktree'),
    ...teardown,
    unread: z.boolean().optional(),
    seenSeq: z.int().min(0).optional().describe('The user has seen the turns and items up to this `seq`'),
    dismissed: z.boolean().optional().describe('Moves it to "done" in the inbox, until something new happens'),
    ifUpdatedAt: z
      .number()
      .optional()
      .describe("Changes nothing, with `already_closed`, if the thread's `updatedAt` differs"),
    agent: name.optional().describe('Switches an idle thread; the new agent is told of the conversation so far'),
    ...settings,
  }),
  rewind: z.strictObject({
    turnId: name.describe('The first turn to remove'),
    files: z.boolean().optional().describe('Also revert the changes that these turns made to files'),
    conversation: z.boolean().optional().describe('`false` reverts only the files and keeps the conversation'),
    text: text.optional().describe("Sent in place of that turn's message, with the same attachments"),
    ...SHOWN_FIELDS,
  }),
  listOpenings: z.strictObject({ turnId: name.optional().describe('Only this turn') }),
  forkThread: z.strictObject({
    turnId: name.optional().describe('The last turn that the fork has. Default: the last one that has ended'),
    id: z
      .uuid()
      .optional()
      .describe('The id of the new thread. Repeating the call with the same id has no further effect'),
    title: title.optional(),
    agent: name.optional().describe("Default: the original thread's agent"),
    mode: setting.describe("Default: a mode that allows no more than the original thread's"),
  }),
  listTurns: z.strictObject({
    before,
    after,
    turnId: name.optional().describe('In place of `before`: the turns up to this one'),
    ...pageSize,
  }),
  listSessions: z.strictObject({ agent: name.optional() }),
  startImport: z.strictObject({
    agent: name.optional(),
    sessions: z
      .array(path)
      .optional()
      .describe('Session ids, or a unique part of each. Default: all that are new or changed'),
  }),
  getImport: z.strictObject({
    from: z.coerce.number<number>().int().min(0).optional().describe('Leave out this many results'),
  }),
  listItems: z.strictObject({ turnId: name.optional(), taskId: name.optional(), before, after, items: count(5000) }),
  sendMessage: z.strictObject({
    text,
    id: z.uuid().optional().describe('Repeating the call with the same id has no further effect'),
    whenBusy: WhenBusy.optional(),
    attachments,
    check,
  }),
  updateMessage: z.strictObject({
    text: text.optional(),
    index: z.number().int().min(0).optional().describe('Its new place among the queued messages'),
    editing: z
      .boolean()
      .optional()
      .describe('Do not send the message until its new `text` arrives, or for three minutes'),
  }),
  resumeQueue: z.strictObject({
    only: HoldKind.extract(['stopped', 'failed', 'setup', 'untrusted'])
      .optional()
      .describe('Only messages with this `hold`'),
  }),
  sendMessageNow: z.strictObject({ whenBusy: WhenBusy.extract(['steer', 'interrupt']).optional() }),
  listSavedPrompts: z.strictObject({ cwd: path.optional().describe("Also list the prompts of this folder's project") }),
  listRecentPrompts: z.strictObject({ thread: z.uuid().optional().describe("This thread's prompts come first") }),
  uploadAttachment: z.strictObject({ name: z.string().min(1).max(255), mediaType: name }),
  search: z.strictObject({
    q: z.string().max(1000).describe('An item must hold every word, in any order and any case'),
    thread: z.uuid().optional().describe('Only in this thread'),
    after: z
      .string()
      .regex(/^(\d{1,15}|[\w.-]{1,40}:\d{0,15})$/)
      .optional()
      .describe("The previous page's `next`"),
    limit: count(200),
  }),
  listAgents: z.strictObject({ cwd: path.optional().describe("Gives the defaults of this folder's project") }),
  addAccount: z.strictObject({
    label: z.string().trim().min(1).max(60).describe('What to call the account, such as "work"'),
    folder: argument(4096).optional().describe("Where the agent keeps the account's files. Default: `~/.AGENT-LABEL`"),
  }),
  getAgentTerminal: z.strictObject({ action: z.enum(AGENT_ACTIONS) }),
  openAgentTerminal: z.strictObject({
    action: z.enum(AGENT_ACTIONS),
    cols: count(LIMITS.terminalCells),
    rows: count(LIMITS.terminalCells),
  }),
  closeAgentTerminal: z.strictObject({
    action: z.enum(AGENT_ACTIONS),
    ifIdle: flag.describe('Leave it open if a program is running in it'),
  }),
  getTerminal: z.strictObject({ name: terminalName }),
  openTerminal: z.strictObject({
    name: z
      .string()
      .regex(/^[1-9]\d?$/, 'must be a number from 1 to 99')
      .optional()
      .describe('Default: 1'),
    cols: count(LIMITS.terminalCells),
    rows: count(LIMITS.terminalCells),
  }),
  closeTerminal: z.strictObject({ name: terminalName }),
  startDevServer: z.strictObject({
    command: argument(10_000)
      .regex(/\S/, 'must not be blank')
      .optional()
      .describe(
        `Default: the thread's last typed command, or the project's. Giving that approves it. ${COMMAND_WARNING}`,
      ),
    restart: z.boolean().optional().describe('Start it again even if it is up'),
  }),
  updateTask: z.strictObject({ isDevServer: z.boolean() }),
  previewStop: z.strictObject({ scope: z.enum(['agent', 'all']) }),
  stop: z.strictObject({
    scope: z
      .enum(['turn', 'agent', 'all'])
      .optional()
      .describe('`agent` ends only what is in the way of a rewind or a switch, and answers once that has ended'),
    turnId: name.optional().describe('Do nothing unless this turn is still the running one'),
  }),
  answerRequest: Answer,
  listNotifications: z.strictObject({ limit: count(LIMITS.notificationsKept).describe('Default: 30') }),
  subscribePush: PushSubscription,
  unsubscribePush: PushSubscription.pick({ endpoint: true }),
  listSchedules: z.strictObject({ threadId: z.uuid().optional() }),
  createSchedule: z.strictObject({
    ...scheduled,
    check,
    newThread: z
      .boolean()
      .optional()
      .describe("Start a thread in a new worktree for each run, with this thread's project, agent and settings"),
    setup: z
      .union([argument(10_000), z.literal(false)])
      .optional()
      .describe('With `newThread`, as in `createThread`'),
    id: z.uuid().optional().describe('Repeating the call with the same id has no further effect'),
  }),
  updateSchedule: z.strictObject({ ...scheduled, paused: z.boolean() }).partial(),
  carryOn: z.strictObject({
    at: moment.describe('Epoch milliseconds. Default: a minute after the limit resets'),
    agent: name.optional().describe('Switch to this agent and continue now'),
    mode: setting.describe('With `agent`. Default: a mode that allows no more than the current one'),
  }),
  setLimits: z
    .strictObject({
      maxTurns: limit('maxTurns'),
      threadUsd: limit('threadUsd'),
      dayUsd: limit('dayUsd'),
      reservePercent: limit('reservePercent'),
      extraUsage: limit('extraUsage'),
      resumeAtReset: limit('resumeAtReset'),
      fallbackAgent: limit('fallbackAgent'),
    })
    .describe("`null` goes back to the config's value"),
  goOn: z.strictObject({
    pauseId: z.number().optional().describe('The pause that the user saw. A later one is not lifted'),
    agent: name.optional().describe('Switch to this agent first'),
    mode: setting.describe('With `agent`. Default: a mode that allows no more than the current one'),
  }),
  changeConfig: FileChange,
  getProjectFile: z.strictObject({ cwd: path }),
  changeProjectFile: FileChange.extend({ cwd: path }),
  getProjectCheck: z.strictObject({ cwd: path }),
  listTriggers: z.strictObject({ threadId: z.uuid().optional() }),
  createTrigger: z.strictObject({
    id: z.uuid().optional().describe('Repeating the call with the same id has no further effect'),
    text: z.string().max(LIMITS.scheduledChars).regex(/\S/, 'must not be blank').describe('What the agent is told'),
    until: hostCommand.optional().describe(`Wait until this command exits with 0. ${COMMAND_WARNING}`),
    everyMs: z.int().min(100).max(86_400_000).optional().describe('How often to run `until`. Default: 30,000'),
    file: argument(4096).optional().describe("Wait until this file changes. It can be relative to the thread's folder"),
    at: moment.describe('Wait until this time, in epoch milliseconds'),
    afterThreadId: z.uuid().optional().describe('Wait until this thread, on the same machine, is idle'),
    url: z.literal(true).optional().describe('Wait for a POST to the secret URL in the answer'),
    expiresAt: moment.describe('The end date, in epoch milliseconds. Default: in 7 days, or 7 days after `at`'),
  }),
  getUsage: z.strictObject({
    days: count(366).describe('The number of days, ending today. Default: 30'),
    timeZone: TimeZone.optional(),
  }),
  getRepository: z.strictObject({ cwd: path }),
  getDiff: z.strictObject({
    ...diffSource,
    counts: flag.describe('Count lines, also in a list of over 100 files'),
  }),
  openPreview: z.strictObject({
    port: z.int().min(1).max(65535).describe("A port that one of the thread's processes listens on"),
    path: path.startsWith('/').optional().describe('The page that the link leads to. Default: /'),
    from: z
      .url({ protocol: /^https?$/ })
      .max(300)
      .optional()
      .describe('The origin at which the browser reaches Afterturn. Default: that of a sign-in or pairing link'),
  }),
  getPicture: z.strictObject({ path: path.describe("Absolute, or from the thread's folder") }),
  getFile: z.strictObject({ path: checkoutPath }),
  saveFile: z.strictObject({
    path: checkoutPath,
    text: z.string().describe("Its line ends are changed to the file's own"),
    version: name.nullable().describe('The version that was edited, or `null` to create the file'),
  }),
  getFileBytes: z.strictObject({ path: checkoutPath }),
  listFiles: z.strictObject({ path: checkoutPath.optional() }),
  searchFiles: z.strictObject({ q: z.string().max(200) }),
  locateFiles: z.strictObject({
    names: z.array(argument(4096)).max(LIMITS.locatedNames),
    exact: z.boolean().optional().describe('Take each name only as a path from the root of the checkout'),
  }),
  getPatch: z.strictObject({ before: objectId, after: objectId, context: count(1_000_000), ignoreWhitespace }),
  getPatches: z.strictObject({
    files: z.array(z.strictObject({ before: objectId, after: objectId })).max(LIMITS.patchesPerCall),
    ignoreWhitespace,
  }),
  markViewed: z.strictObject({ files: z.array(ShownFile).max(LIMITS.patchesPerCall), viewed: z.boolean() }),
  discard: z.strictObject({
    ...diffSource,
    file: ShownFile,
    hunk: z
      .string()
      .max(1000)
      .optional()
      .describe("The @@ line of a hunk in the file's patch with the default context. Default: the whole file"),
    ignoreWhitespace,
  }),
  reconnectMcpServer: z.strictObject({ server: name }),
  startMcpSignIn: z.strictObject({ server: name }),
  finishMcpSignIn: z.strictObject({
    server: name,
    redirectUrl: z.string().trim().max(10_000).describe('The address on which the browser ended after the sign-in'),
  }),
  restartAgent: z.strictObject({
    shown: z
      .array(Ending)
      .optional()
      .describe('What may be ended, from `previewStop` with scope `agent`. Any other work gives `session_busy`'),
  }),
  askQuestion: z.strictObject({ id: questionId, text: text.trim().min(1) }),
  draftText: z.strictObject({
    id: questionId,
    kind: z.enum(['commit', 'pull_request', 'title']),
    paths: z.array(path).min(1).optional().describe('For a commit: the files and folders in it. Default: all changes'),
    base: argument(200).optional().describe('For a pull request: the branch to merge into'),
  }),
  previewRewind: z.strictObject({ turnId: name }),
  previewUndo: z.strictObject({ rewindId }),
  undoRewind: z.strictObject({ rewindId, ...SHOWN_FIELDS }),
  getBranchStatus: z.strictObject({
    base: branchUpdate.shape.base,
    others: z
      .enum(['fresh', 'recent', 'none'])
      .optional()
      .describe("`recent` takes other threads' files as they were last read, which is quicker. Default: `fresh`"),
  }),
  updateFromBase: branchUpdate,
  merge: branchUpdate.extend({
    method: MergeMethod.optional().describe('Default: `merge`'),
    check: z
      .union([argument(10_000), z.literal(false)])
      .optional()
      .describe("The command that must pass. Default: the project's own, once it has been given here"),
  }),
  commit: z.strictObject({
    message: argument(30_000),
    paths: z
      .array(argument(4096))
      .min(1)
      .optional()
      .describe('Relative to the root of the checkout. Default: all changes'),
    previewId: shownId('the uncommitted diff'),
    conflictMarkers: z.boolean().optional().describe('Commit even if that adds conflict markers'),
  }),
  push: z.strictObject({ previewId: shownId('GET /repository') }),
  sendPullRequestFeedback: z.strictObject({
    id: z.uuid().optional().describe('Repeating the call with the same id has no further effect'),
    checks: z.array(path).max(LIMITS.pullRequestFeedback).optional().describe('The ids or names of failed checks'),
    comments: z.array(name).max(LIMITS.pullRequestFeedback).optional().describe('The ids of comments'),
  }),
  keepGreen: z.strictObject({
    previewId: shownId('GET /repository'),
    bots: z
      .array(name)
      .max(100)
      .optional()
      .describe('Bots whose comments may wake the agent, besides `pullRequestBots`'),
    merge: z
      .union([z.boolean(), MergeMethod])
      .optional()
      .describe("Merge the pull request once it is green. `true` uses the forge's default method"),
  }),
  mergePullRequest: z.strictObject({
    commit: z
      .string()
      .regex(/^[0-9a-f]{7,64}$/, 'is not the id of a commit')
      .describe('The `headCommit` that you saw. If the branch has moved since, nothing is merged'),
    method: MergeMethod.optional().describe("Default: the forge's own"),
  }),
  getIssue: z.strictObject({
    cwd: path,
    issue: argument(2048).describe("A link, or a number in the folder's project"),
  }),
  createPullRequest: z.strictObject({
    previewId: shownId('GET /repository'),
    title: argument(256).optional().describe('Without it, the title and body come from the commits'),
    body: z.string().max(65_536).optional(),
    base: revision.optional(),
    draft: z.boolean().optional(),
  }),
  callTool: z.strictObject({
    id: z.uuid().describe('Repeating the call with the same id has no further effect'),
    input: z.record(z.string(), z.unknown()).optional(),
    cwd: path.describe(
      'Where threads are started. The tools can reach only the threads that they started in this folder',
    ),
    allow: z.enum(RANK_NAMES).optional().describe('The highest permission rank that those threads get. Default: asks'),
  }),
} satisfies Partial<Record<CallName, z.ZodObject>>;

export type Input<Name extends CallName> = Name extends keyof typeof INPUTS ? z.output<(typeof INPUTS)[Name]> : unknown;

/** A live client's request for a page. The page arrives in order with the changes, so the two cannot race. */
export const LiveRequest = z.discriminatedUnion('type', [
  INPUTS.listTurns.omit({ turnId: true }).extend({ type: z.literal('turns') }),
  INPUTS.listItems.omit({ after: true }).extend({ type: z.literal('items') }),
]);
export type LiveRequest = z.output<typeof LiveRequest>;

/**
 * Everything that a live client may send. While a client reports `watching`, its thread raises no notification. A
 * client that follows the list can name a `thread` on another machine, or several, so that this also holds while the
 * connection to that machine is down.
 */
export const LiveInput = z.discriminatedUnion('type', [
  ...LiveRequest.options,
  z.strictObject({
    type: z.literal('watching'),
    watching: z.boolean(),
    thread: z.union([z.uuid(), z.array(z.uuid()).max(16)]).optional(),
  }),
]);

export const LiveQuery = INPUTS.getThread.extend({
  thread: z.uuid().optional().describe('The thread to follow. Default: the list of threads'),
  cursor: z.coerce
    .number<number>()
    .optional()
    .describe('The last cursor seen. Without it, the first frame is a snapshot'),
});
