// The records that make up a thread. The OpenAPI document uses the schemas; other code imports only the types.

import { z } from 'zod';
import { DiffSize, TurnChanges, Worktree } from './git.ts';
import { BranchStatus, Merge } from './merge.ts';
import { PullRequest } from './pull-requests.ts';
import { RewindSummary } from './rewind.ts';
import { DevServer, ListeningPort } from './serving.ts';
import { Check, CheckRequest, Goal, Trigger } from './triggers.ts';
import { Unattended } from './unattended.ts';

const time = z.number().describe('Epoch milliseconds');
const seq = z.number().describe("Orders a thread's records by creation, and serves as the paging cursor");

export const Settings = z.object({
  model: z.string().optional(),
  effort: z.string().optional(),
  mode: z.string().optional().describe('Permission mode'),
});
export type Settings = z.infer<typeof Settings>;

export const Attachment = z.object({ id: z.string(), name: z.string(), mediaType: z.string(), bytes: z.number() });
export type Attachment = z.infer<typeof Attachment>;

export const Failure = z.object({
  code: z.enum(['signed_out', 'unknown_model', 'usage_limit', 'agent_unavailable', 'agent_exited', 'agent_error']),
  message: z.string().describe('The cause and the next step'),
  resetsAt: time.optional(),
});
export type Failure = z.infer<typeof Failure>;

export const Usage = z.object({
  inputTokens: z.number(),
  outputTokens: z.number(),
  cacheReadTokens: z.number(),
  cacheWriteTokens: z.number(),
  costUsd: z.number().optional().describe('Absent when unknown'),
  model: z.string().optional(),
});
export type Usage = z.infer<typeof Usage>;

export const Account = z
  .object({
    kind: z.enum(['subscription', 'api_key', 'other']),
    label: z.string().describe('Such as "Claude Max" or "API key from ANTHROPIC_API_KEY"'),
    user: z.string().optional().describe('The email address and organisation'),
    note: z.string().optional().describe('Why this account is used, if another one is available too'),
  })
  .describe("The account that pays for an agent's work, as the agent reports it");
export type Account = z.infer<typeof Account>;

export const Context = z.object({ usedTokens: z.number(), windowTokens: z.number().optional() });
export type Context = z.infer<typeof Context>;

export const Activity = z
  .discriminatedUnion('kind', [
    z.object({
      kind: z.literal('retrying'),
      reason: z.string(),
      attempt: z.number().optional(),
      maxAttempts: z.number().optional(),
      retryAt: time.optional(),
    }),
    z.object({ kind: z.literal('rate_limited'), reason: z.string(), resetsAt: time.optional() }),
    z.object({ kind: z.literal('compacting') }),
    z.object({ kind: z.literal('silent'), since: time }),
    z.object({ kind: z.literal('stopping') }),
  ])
  .describe('Why a busy thread shows no output, for as long as that lasts');
export type Activity = z.infer<typeof Activity>;

export const WhenBusy = z.enum(['queue', 'steer', 'interrupt', 'reject']);
export type WhenBusy = z.infer<typeof WhenBusy>;

export const HoldKind = z
  .enum(['stopped', 'failed', 'setup', 'untrusted', 'limit', 'consent', 'denied'])
  .describe('With `consent`, only allowing its request lets the message run. With `denied`, it never runs');
export type HoldKind = z.infer<typeof HoldKind>;

export const Message = z.object({
  id: z.string(),
  seq,
  text: z.string().describe('Empty once delivered: the text is then in the user item with the same id'),
  attachments: z.array(Attachment),
  state: z.enum(['queued', 'held', 'sent', 'delivered', 'withdrawn']),
  position: z.number().describe('Orders the queue'),
  steer: z.boolean().describe('Joins the running turn instead of waiting for its own'),
  interrupts: z
    .literal(true)
    .optional()
    .describe('It interrupted a turn, and runs before any message that interrupts later'),
  delegated: z.literal(true).optional().describe('Written by another agent, not by the user'),
  automatic: z.literal(true).optional().describe('A recurring schedule or a parent thread sent it, so limits apply'),
  check: CheckRequest.optional().describe('The check that begins when the agent takes this message up'),
  hold: HoldKind.optional(),
  heldReason: z.string().optional().describe('Why the message is held, as text for the user'),
  editingUntil: time.optional().describe('Someone is editing it, so it is not sent before then'),
  turnId: z.string().optional().describe('The turn that received the message'),
  createdAt: time,
});
export type Message = z.infer<typeof Message>;

export const Cause = z.object({
  text: z.string().describe('For example "`npm test` finished"'),
  taskIds: z.array(z.string()),
});
export type Cause = z.infer<typeof Cause>;

export const Checkpoint = z
  .object({ sessionId: z.string(), at: z.string() })
  .describe("A place in the agent's own session, which only its adapter can read");
export type Checkpoint = z.infer<typeof Checkpoint>;

export const TurnRecord = z.object({
  id: z.string(),
  seq,
  agent: z.string().describe('The agent that ran this turn. A thread can switch agents'),
  origin: z.enum(['user', 'agent']),
  status: z.enum(['running', 'completed', 'cancelled', 'failed', 'interrupted']),
  startedAt: time,
  endedAt: time.optional(),
  cause: Cause.optional().describe('Why the turn started without a message from the user'),
  isWake: z.literal(true).optional().describe('Afterturn started it, for a trigger or a check, and not the agent'),
  failure: Failure.optional(),
  usage: Usage.optional(),
  changes: TurnChanges.optional(),
  checkpoint: Checkpoint.optional(),
  imported: z.boolean().optional().describe('It ran outside Afterturn'),
});
export type TurnRecord = z.infer<typeof TurnRecord>;

export const Diff = z.object({
  path: z.string(),
  change: z.enum(['add', 'edit', 'delete']),
  patch: z.string().describe('Unified diff hunks, from the first @@ line on'),
  added: z.number(),
  removed: z.number(),
});
export type Diff = z.infer<typeof Diff>;

const clipped = z.boolean().optional().describe('Long fields are cut short; fetch the record by id for all of it');

export const Decision = z
  .object({
    outcome: z.enum(['allowed', 'denied', 'answered', 'approved']),
    answers: z.array(z.object({ question: z.string(), answer: z.string() })).optional(),
    mode: z.string().optional().describe('The label of the mode that an approved plan is carried out in'),
    note: z.string().optional().describe('What the user wrote with it'),
  })
  .describe('How the user answered a request');
export type Decision = z.infer<typeof Decision>;

const itemBase = z.object({
  id: z.string(),
  seq,
  turnId: z.string().optional().describe("Set on the root agent's items"),
  taskId: z.string().optional().describe("Set on a subagent's items"),
  status: z.enum(['running', 'completed', 'failed', 'cancelled']),
  startedAt: time,
  endedAt: time.optional(),
});

export const Item = z.discriminatedUnion('kind', [
  itemBase.extend({ kind: z.literal('user'), text: z.string(), attachments: z.array(Attachment) }),
  itemBase.extend({ kind: z.literal('text'), text: z.string() }),
  itemBase.extend({ kind: z.literal('reasoning'), text: z.string() }),
  itemBase.extend({
    kind: z.literal('tool'),
    name: z.string().describe("The agent's own name for the tool"),
    category: z.enum(['command', 'read', 'edit', 'search', 'web', 'subagent', 'delegation', 'other']),
    title: z.string().describe('One line: the command, path, pattern or address'),
    input: z.string().optional().describe('The whole command, what is delegated, or the arguments as JSON'),
    output: z.string().optional(),
    exitCode: z.number().optional(),
    diffs: z.array(Diff).optional(),
    images: z.array(Attachment).optional(),
    decision: Decision.optional(),
    clipped,
  }),
  itemBase.extend({
    kind: z.literal('plan'),
    text: z.string().optional().describe('A written plan, in Markdown'),
    entries: z.array(z.object({ text: z.string(), status: z.enum(['pending', 'active', 'done']) })).optional(),
  }),
  itemBase.extend({ kind: z.literal('notice'), level: z.enum(['info', 'warning', 'error']), text: z.string() }),
]);
export type Item = z.infer<typeof Item>;
export type ItemOf<Kind extends Item['kind']> = Extract<Item, { kind: Kind }>;

export const Task = z.object({
  id: z.string(),
  seq,
  kind: z.enum(['shell', 'subagent', 'monitor', 'schedule', 'thread', 'trigger']),
  title: z.string(),
  trigger: Trigger.optional(),
  threadId: z.string().optional().describe('Of kind `thread`: the thread that the work was delegated to'),
  waits: z.boolean().optional().describe('That thread, or one that it delegated to, has an open request'),
  status: z.enum(['running', 'completed', 'failed', 'stopped', 'lost']),
  parentId: z.string().optional(),
  turnId: z.string().optional().describe('The turn that began it or its topmost ancestor'),
  itemId: z.string().optional().describe('The tool call that began it'),
  detail: z.string().optional().describe('The command, prompt or schedule'),
  isDevServer: z.boolean().optional().describe('A dev server does not keep its thread from being idle'),
  progress: z.string().optional().describe('What it is doing now'),
  output: z.string().optional().describe('The end of its output so far'),
  summary: z.string().optional().describe("How it ended; a subagent's summary is its report"),
  startedAt: time,
  endedAt: time.optional(),
  clipped,
});
export type Task = z.infer<typeof Task>;

export const Choice = z.object({ id: z.string(), label: z.string(), description: z.string().optional() });
export type Choice = z.infer<typeof Choice>;

export const Question = z.object({
  id: z.string(),
  header: z.string().optional(),
  text: z.string(),
  options: z.array(z.object({ label: z.string(), description: z.string().optional() })),
  multiple: z.boolean(),
  optionsOnly: z.boolean().optional().describe('The answer must be one of the options, not free text'),
  secret: z.boolean().optional().describe('Mask the answer as it is typed. Afterturn passes it on and keeps no copy'),
  default: z.array(z.string()).optional().describe('Option labels or free text, to show as already filled in'),
});
export type Question = z.infer<typeof Question>;

export const Answer = z.strictObject({
  decision: z.enum(['allow', 'allow_always', 'deny']).optional().describe('May be left out when `answers` is given'),
  message: z.string().optional().describe('Told to the agent with the answer, or else in a message that follows it'),
  answers: z.record(z.string(), z.array(z.string())).optional().describe('Option labels or free text, by question id'),
  mode: z.string().optional().describe("One of an approved plan's `modes`"),
});
export type Answer = z.infer<typeof Answer>;

const requestBase = z.object({
  id: z.string(),
  seq,
  status: z.enum(['open', 'answered', 'withdrawn']),
  title: z.string(),
  taskId: z.string().optional().describe('The subagent that asks; absent for the root agent'),
  itemId: z.string().optional().describe('The tool call that waits'),
  createdAt: time,
  closedAt: time.optional(),
  answer: Answer.optional(),
  carriesNote: z
    .enum(['always', 'never'])
    .optional()
    .describe("Whether the agent takes an answer's `message` with the answer itself. Default: only with a denial"),
});

export const Request = z.discriminatedUnion('kind', [
  requestBase.extend({
    kind: z.literal('approval'),
    command: z.string().optional(),
    diffs: z.array(Diff).optional(),
    input: z.string().optional().describe('The arguments, where neither a command nor a diff shows them'),
    reason: z.string().optional(),
    always: z.string().optional().describe('Exactly what `allow_always` grants; absent when it is not offered'),
  }),
  requestBase.extend({ kind: z.literal('question'), questions: z.array(Question) }),
  requestBase.extend({
    kind: z.literal('plan'),
    plan: z.string(),
    modes: z
      .array(Choice)
      .describe('The permission modes in which the plan can be carried out; the first is the default'),
  }),
]);
export type Request = z.infer<typeof Request>;

export const ThreadSummary = z.object({
  id: z.string(),
  title: z.string(),
  agent: z.string(),
  cwd: z.string(),
  machine: z.string().optional().describe('Set if the thread is on another machine'),
  unreachable: z.boolean().optional().describe('That machine does not answer, so this is its last known state'),
  status: z.enum(['waiting', 'running', 'background', 'idle']),
  activity: Activity.optional(),
  continuationDue: z.boolean(),
  hostsServer: z.literal(true).optional().describe("A server runs under the agent's process, and would end with it"),
  agentAtRest: z.literal(true).optional().describe('The thread is not idle only because of its triggers or its check'),
  check: Check.optional(),
  goal: Goal.optional(),
  unattended: Unattended.optional().describe('Absent until an automatic turn runs or has to wait'),
  heldMessages: z.number().describe('How many messages would be sent if the queue were resumed'),
  lastTurnStatus: TurnRecord.shape.status.optional(),
  lastReply: z.string().optional().describe('The end of its last reply, as one line of plain text'),
  question: z.string().optional().describe('The question to the user that this reply ends in, until the user writes'),
  failure: z.string().optional().describe('Why its last turn failed'),
  step: z.string().optional().describe('What it is doing or waiting for. Absent while it is idle'),
  approval: z
    .object({ id: z.string(), title: z.string(), command: z.string(), reason: z.string().optional() })
    .optional()
    .describe('Its first open request, if that is a command short enough to be given here whole'),
  changes: DiffSize.optional().describe("Its worktree's unmerged work, or else its latest turn that changed files"),
  dismissed: z.array(z.string()).optional().describe('The reasons for attention that the user has set aside'),
  settings: Settings.describe('What the user chose'),
  resolved: Settings.describe('What the agent last said that it uses'),
  account: Account.optional(),
  context: Context.optional(),
  costUsd: z.number().optional(),
  parentId: z.string().optional().describe('The thread whose agent delegated to this one'),
  forkOf: z.string().optional().describe('The thread that this one was forked from'),
  worktree: Worktree.optional(),
  branchStatus: BranchStatus.optional().describe('How its worktree stood to its base when that was last worked out'),
  merge: Merge.optional().describe('Its latest merge or update'),
  pullRequest: PullRequest.optional().describe('As it was when last looked up'),
  ports: z.array(ListeningPort).optional().describe('The ports that its processes listen on, the likeliest first'),
  devServer: DevServer.optional().describe('The server that Run started last'),
  lastRewind: RewindSummary.optional().describe('The newest rewind or undo that can be undone'),
  pinned: z.boolean(),
  archived: z.boolean(),
  unread: z.boolean(),
  seenSeq: z.number().optional().describe('The user has seen the turns and items up to this `seq`'),
  createdAt: time,
  updatedAt: time,
});
export type ThreadSummary = z.infer<typeof ThreadSummary>;
export type ThreadStatus = ThreadSummary['status'];

export const ItemPage = z.object({ items: z.array(Item).describe('Oldest first'), hasEarlierItems: z.boolean() });
export type ItemPage = z.infer<typeof ItemPage>;

export const Turn = TurnRecord.extend(ItemPage.shape);
export type Turn = z.infer<typeof Turn>;

export const TurnPage = z.object({
  turns: z.array(Turn).describe('Oldest first'),
  hasEarlierTurns: z.boolean(),
  tasks: z
    .array(Task)
    .describe('The running tasks, and the tasks that these turns started with their descendants, in start order'),
});
export type TurnPage = z.infer<typeof TurnPage>;

export const Thread = ThreadSummary.extend({
  ...TurnPage.shape,
  queue: z.array(Message).describe('The messages that are not yet delivered, in order'),
  requests: z.array(Request).describe('The open requests'),
  cursor: z.number().describe('Follow the thread from here with /live'),
});
export type Thread = z.infer<typeof Thread>;

export interface Records {
  turn: TurnRecord;
  item: Item;
  task: Task;
  request: Request;
  message: Message;
}
export type RecordKind = keyof Records;
