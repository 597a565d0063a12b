// What each call accepts besides its path parameters.

import { z } from 'zod';
import { OBJECT_ID } from './git-objects.ts';
import { LIMITS } from './limits.ts';
import { PushSubscription } from './notifications.ts';
import { RANK_NAMES } from './ranks.ts';
import { Answer, Attachment, HoldKind, WhenBusy } from './records.ts';
import { MachineName, Reach } from './remote.ts';
import { SHOWN_FIELDS } from './rewind.ts';
import type { CallName } from './routes.ts';
import { TimeZone } from './schedules.ts';

const name = z.string().min(1).max(200);
const path = z.string().min(1).max(4096);
const title = z.string().trim().min(1).max(LIMITS.titleChars);
const text = z.string().max(LIMITS.messageChars);
const count = (most: number) => z.coerce.number<number>().int().min(1).max(most).optional();
const before = z.coerce.number<number>().optional().describe('Only records with a lower `seq`');
const after = z.coerce.number<number>().optional().describe('In place of `before`: the first with a higher `seq`');
const rewindId = name.optional().describe('A rewind or an undo. Default: the newest rewind');
const flag = z.union([z.boolean(), z.stringbool()]).optional();
const setting = name.nullable().optional().describe("`null` goes back to the agent's own default");
/** For a program's argument, which cannot hold a NUL. */
const argument = (most: number) =>
  z
    .string()
    .min(1)
    .max(most)
    .regex(/^[^\0]*$/, 'must not hold a NUL character');
const revision = z
  .string()
  .max(200)
  .regex(/^[^-\s\0][^\s\0]*$/, 'is not a name that git takes');
const objectId = z.string().regex(OBJECT_ID).optional().describe("A file version's `id`, as a diff gives it");
const shownId = (source: string) =>
  z
    .string()
    .regex(/^[0-9a-f]{12,64}$/, 'is not the id of a preview')
    .optional()
    .describe(`From ${source}. What it showed is done, or else nothing`);
const pageSize = {
  turns: count(200),
  items: count(5000).describe('Per turn, at most: a page of large items has fewer'),
  bytes: count(LIMITS.pageBytes).describe(
    'Prefer fewer turns to shortened ones: end with the turn that reaches this size',
  ),
};
const settings = { model: setting, effort: setting, mode: setting };
const moment = z.int().min(0).max(Date.UTC(9999, 0)).optional();
const attachments = z
  .array(Attachment)
  .max(LIMITS.attachmentsPerMessage)
  .optional()
  .describe('As the upload call gave them');
const scheduled = {
  text: z.string().max(LIMITS.scheduledChars),
  attachments,
  at: moment.describe('Send once, at these epoch milliseconds'),
  cron: name.optional().describe('Send on this pattern of five fields'),
  timeZone: TimeZone.optional(),
};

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
  createPairingLink: z.strictObject({ name: name.optional().describe('For the list of devices') }),
  cancelCall: z.strictObject({ threadId: name.optional().describe("The call's thread, to find its machine") }),
  addMachine: z.strictObject({ name: MachineName, ...Reach.shape }),
  getCatalog: z.strictObject({
    cwd: path.optional(),
    known: flag.describe('Start no agent: give what was last heard, or empty lists'),
  }),
  warmAgent: z.strictObject({ id: z.uuid().describe('The id that the thread will get'), cwd: path, ...settings }),
  listFolders: z.strictObject({ path: path.optional().describe('A folder, or the start of its name. Default: home') }),
  findFiles: z.strictObject({ cwd: path, q: z.string().max(200) }),
  getTrust: z.strictObject({ cwd: path, agent: name.optional(), all: flag.describe('For every agent, and git') }),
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
    prefix: name.optional().describe('Only threads whose id starts so, archived or not'),
    after: name.optional().describe("The previous page's `next`"),
    limit: count(1000),
  }),
  createThread: z.strictObject({
    id: z.uuid().optional().describe('A known id changes nothing, so the call can be repeated'),
    agent: name.optional(),
    cwd: path,
    title: title.optional(),
    ...settings,
    worktree: z.boolean().optional().describe('Work in a new worktree of the repository, on a new branch'),
    branch: revision.optional().describe("The worktree's new branch. Default: named after `title`"),
    base: revision.optional().describe('Where it starts. Default: HEAD'),
    setup: z
      .union([argument(10_000), z.literal(false)])
      .optional()
      .describe("A command to run in it first. Default: the repository's own, once it has been given here"),
    group: z.uuid().optional().describe('The same for threads whose worktrees are to be compared'),
  }),
  deleteThread: z.strictObject({
    worktree: z
      .enum(['keep', 'discard'])
      .optional()
      .describe('Default: its worktree and branch go only if they hold no work that exists only there'),
    version: name.optional().describe("The preview's. With it, `discard` is refused if the work has changed since"),
    versionsId: name
      .optional()
      .describe("The preview's. With it the versions that it named go too, and are otherwise saved as files"),
  }),
  moveThread: z.strictObject({ cwd: path.describe("The new place of the thread's folder, worktree or project") }),
  getThread: z.strictObject(pageSize),
  updateThread: z.strictObject({
    title: title.optional(),
    pinned: z.boolean().optional(),
    archived: z.boolean().optional().describe('Archiving stops everything'),
    unread: z.boolean().optional(),
    agent: name.optional().describe('Switches an idle thread; the new agent is told of the conversation so far'),
    ...settings,
  }),
  rewind: z.strictObject({
    turnId: name.describe('The first turn to take back'),
    files: z.boolean().optional().describe('Also take back what these turns did to files'),
    conversation: z.boolean().optional().describe('`false` takes back only the files'),
    text: text.optional().describe("Sent in place of that turn's message, with the same attachments"),
    ...SHOWN_FIELDS,
  }),
  listOpenings: z.strictObject({ turnId: name.optional().describe('Only this turn') }),
  forkThread: z.strictObject({
    turnId: name.optional().describe('The last turn that the fork has. Default: the last one that has ended'),
    id: z.uuid().optional().describe('Of the new thread. A known id changes nothing, so the call can be repeated'),
    title: title.optional(),
    agent: name.optional().describe("Default: the original's"),
    mode: setting.describe("Default: one that is no higher than the original's"),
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
      .describe('Ids, or a part of each that no other has. Default: all that are new or changed'),
  }),
  getImport: z.strictObject({
    from: z.coerce.number<number>().int().min(0).optional().describe('Leave out this many results'),
  }),
  listItems: z.strictObject({ turnId: name.optional(), taskId: name.optional(), before, after, items: count(5000) }),
  sendMessage: z.strictObject({
    text,
    id: z.uuid().optional().describe('A known id changes nothing, so the call can be repeated'),
    whenBusy: WhenBusy.optional(),
    attachments,
  }),
  updateMessage: z.strictObject({
    text: text.optional(),
    index: z.number().int().min(0).optional().describe('Its new place among the waiting messages'),
    editing: z.boolean().optional().describe('The queue waits for it until a new `text` comes, or for three minutes'),
  }),
  resumeQueue: z.strictObject({
    only: HoldKind.extract(['stopped', 'failed', 'setup', 'untrusted'])
      .optional()
      .describe('Only messages with this `hold`'),
  }),
  sendMessageNow: z.strictObject({ whenBusy: WhenBusy.extract(['steer', 'interrupt']).optional() }),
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
  openTerminal: z.strictObject({ cols: count(LIMITS.terminalCells), rows: count(LIMITS.terminalCells) }),
  stop: z.strictObject({
    scope: z.enum(['turn', 'all']).optional(),
    turnId: name.optional().describe('Do nothing unless this turn is still the running one'),
  }),
  answerRequest: Answer,
  listNotifications: z.strictObject({ limit: count(LIMITS.notificationsKept).describe('Default: 30') }),
  subscribePush: PushSubscription,
  unsubscribePush: PushSubscription.pick({ endpoint: true }),
  listSchedules: z.strictObject({ threadId: z.uuid().optional() }),
  createSchedule: z.strictObject({
    ...scheduled,
    id: z.uuid().optional().describe('A known id changes nothing, so the call can be repeated'),
  }),
  updateSchedule: z.strictObject({ ...scheduled, paused: z.boolean() }).partial(),
  carryOn: z.strictObject({
    at: moment.describe('Epoch milliseconds. Default: a minute after the limit resets'),
    agent: name.optional().describe('Switch to this agent and carry on now'),
    mode: setting.describe("With `agent`. Default: one that is no higher than the thread's"),
  }),
  getUsage: z.strictObject({ days: count(366).describe('Up to today. Default: 30'), timeZone: TimeZone.optional() }),
  getRepository: z.strictObject({ cwd: path }),
  getDiff: z.strictObject({
    turn: name.optional().describe("A turn's id"),
    view: z.enum(['uncommitted', 'branch']).optional().describe('Default, with no `turn`: uncommitted'),
    base: revision.optional().describe('What the branch is compared with'),
    counts: flag.describe('Count lines, also in a list of over 100 files'),
  }),
  getPicture: z.strictObject({ path: path.describe("Absolute, or from the thread's folder") }),
  getPatch: z.strictObject({ before: objectId, after: objectId, context: count(1_000_000) }),
  getPatches: z.strictObject({
    files: z.array(z.strictObject({ before: objectId, after: objectId })).max(LIMITS.patchesPerCall),
  }),
  previewRewind: z.strictObject({ turnId: name }),
  previewUndo: z.strictObject({ rewindId }),
  undoRewind: z.strictObject({ rewindId, ...SHOWN_FIELDS }),
  commit: z.strictObject({
    message: argument(30_000),
    paths: z.array(argument(4096)).min(1).optional().describe('From the top of the checkout. Default: all changes'),
    previewId: shownId('the uncommitted diff'),
  }),
  push: z.strictObject({ previewId: shownId('GET /repository') }),
  createPullRequest: z.strictObject({
    previewId: shownId('GET /repository'),
    title: argument(256).optional().describe('Without it, gh takes the title and body from the commits'),
    body: z.string().max(65_536).optional(),
    base: revision.optional(),
    draft: z.boolean().optional(),
  }),
  callTool: z.strictObject({
    id: z.uuid().describe('A known id changes nothing, so the call can be repeated'),
    input: z.record(z.string(), z.unknown()).optional(),
    cwd: path.describe('Where threads are started. Only those that were started so, from there, are in reach'),
    allow: z.enum(RANK_NAMES).optional().describe('The most permission that they get. Default: asks'),
  }),
} satisfies Partial<Record<CallName, z.ZodObject>>;

export type Input<Name extends CallName> = Name extends keyof typeof INPUTS ? z.output<(typeof INPUTS)[Name]> : unknown;

/** What a live client may ask for. Pages come in order with the changes, so the two cannot race. */
export const LiveAsk = z.discriminatedUnion('type', [
  INPUTS.listTurns.omit({ turnId: true }).extend({ type: z.literal('turns') }),
  INPUTS.listItems.omit({ after: true }).extend({ type: z.literal('items') }),
]);
export type LiveAsk = z.output<typeof LiveAsk>;

/**
 * All that a live client may send. While it says that it is `watching`, its thread raises no notification.
 * A follower of the list can name a `thread` of another machine, to cover the times when the link to it is down.
 */
export const LiveInput = z.discriminatedUnion('type', [
  ...LiveAsk.options,
  z.strictObject({ type: z.literal('watching'), watching: z.boolean(), thread: z.uuid().optional() }),
]);

export const LiveQuery = INPUTS.getThread.extend({
  thread: z.uuid().optional().describe('Without it, the list of threads is followed'),
  cursor: z.coerce.number<number>().optional().describe('The last one seen; without it, the first frame is a snapshot'),
});
