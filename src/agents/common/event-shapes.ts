// Declares how each field of an event is repaired. The compiler checks these declarations against the event types, so a
// new field, variant or status fails the build until it is added here.
import type { Catalog } from '../../protocol/agents.ts';
import { boundedOutput } from '../../protocol/clip.ts';
import type { AgentEvent, ItemPatch, Keep, NewItem, NewRequest, NewTask, TaskEnd } from '../../protocol/events.ts';
import type { FoundSession } from '../../protocol/imports.ts';
import { LIMITS } from '../../protocol/limits.ts';
import type {
  Account,
  Activity,
  Attachment,
  Cause,
  Choice,
  Context,
  Diff,
  Failure,
  Item,
  ItemOf,
  Question,
  Settings,
  Usage,
} from '../../protocol/records.ts';
import type { Goal } from '../../protocol/triggers.ts';
import type { ExtraUsage, PlanLimit } from '../../protocol/usage.ts';
import type { IdKind } from './event-ids.ts';
import {
  clippedText,
  exactText,
  flag,
  listOf,
  mapped,
  numberIn,
  objectOf,
  oneOf,
  optional,
  orElse,
  type Shape,
  text,
  unionOf,
} from './shape.ts';

type Entry = NonNullable<ItemOf<'plan'>['entries']>[number];
type TurnEnd = Extract<AgentEvent, { type: 'turn.ended' }>['status'];
/** Merges a union into one type that has the fields of all its members, each of them optional. */
type Merged<Union> = { [Key in Union extends unknown ? keyof Union : never]?: ValueAt<Union, Key> };
type ValueAt<Union, Key> = Union extends unknown ? (Key extends keyof Union ? Union[Key] : never) : never;

const newId = (kind: IdKind): Shape<string> => ({ repair: (value, ids) => ids.declare(kind, value) });
const idOf = (kind: IdKind): Shape<string> => ({ repair: (value, ids) => ids.resolve(kind, value) });
const optionalIdOf = (kind: IdKind): Shape<string | undefined> =>
  optional({ repair: (value, ids) => (value === '' ? undefined : ids.resolve(kind, value)) });

const label = clippedText(LIMITS.labelChars);
const explanation = clippedText(LIMITS.previewChars);
const output = mapped(text, boundedOutput);
const wholeIn = (min: number, max: number) => mapped(numberIn(min, max), Math.round);
/** This limit keeps sums of many amounts within the range of exact integers. */
const MAX_AMOUNT = 1e12;
const amount = numberIn(0, MAX_AMOUNT);
const count = wholeIn(0, MAX_AMOUNT);
/** A time after the year 9999 would print with a five-digit year, or make `Date` throw. */
export const time = wholeIn(0, Date.UTC(9999, 0));

const settings = objectOf<Settings>({ model: optional(label), effort: optional(label), mode: optional(label) });
const cause = objectOf<Cause>({ text: label, taskIds: listOf(idOf('task')) });
const attachment = objectOf<Attachment>({ id: exactText, name: label, mediaType: label, bytes: orElse(count, 0) });
const choice = { id: exactText, label, description: optional(text) };

/** If any count is not a number, the whole usage is treated as unknown. */
const usage = objectOf<Usage>({
  inputTokens: count,
  outputTokens: count,
  cacheReadTokens: count,
  cacheWriteTokens: count,
  costUsd: optional(amount),
  model: optional(label),
});

const failure = objectOf<Failure>({
  code: orElse(
    oneOf<Failure['code']>({
      signed_out: 1,
      unknown_model: 1,
      usage_limit: 1,
      agent_unavailable: 1,
      agent_exited: 1,
      agent_error: 1,
    }),
    'agent_error',
  ),
  message: explanation,
  resetsAt: optional(time),
});

const account = objectOf<Account>({
  kind: orElse(oneOf<Account['kind']>({ subscription: 1, api_key: 1, other: 1 }), 'other'),
  label,
  user: optional(label),
  note: optional(explanation),
});

const goal = objectOf<Goal>({
  objective: label,
  state: orElse(oneOf<Goal['state']>({ working: 1, paused: 1, reached: 1 }), 'paused'),
  round: optional(count),
  lastResult: optional(label),
  resumeWith: optional(label),
});

const activity = unionOf<Activity, 'kind'>('kind', {
  retrying: { reason: label, attempt: optional(count), maxAttempts: optional(count), retryAt: optional(time) },
  rate_limited: { reason: label, resetsAt: optional(time) },
  compacting: {},
  silent: { since: time },
  stopping: {},
});

const catalog = objectOf<Catalog>({
  models: listOf(objectOf({ ...choice, efforts: listOf(exactText), resolvesTo: optional(exactText) })),
  modes: listOf(objectOf<Choice>(choice)),
  commands: listOf(objectOf({ name: exactText, description: text, argumentHint: optional(label) })),
  defaults: optional(settings),
});

const diffs = listOf(
  objectOf<Diff>({
    path: text,
    change: orElse(oneOf<Diff['change']>({ add: 1, edit: 1, delete: 1 }), 'edit'),
    patch: text,
    added: orElse(count, 0),
    removed: orElse(count, 0),
  }),
);

const itemStatus = oneOf<Item['status']>({ running: 1, completed: 1, failed: 1, cancelled: 1 });
const level = oneOf<ItemOf<'notice'>['level']>({ info: 1, warning: 1, error: 1 });
const category = oneOf<ItemOf<'tool'>['category']>({
  command: 1,
  read: 1,
  edit: 1,
  search: 1,
  web: 1,
  subagent: 1,
  delegation: 1,
  other: 1,
});
const entryStatus = oneOf<Entry['status']>({ pending: 1, active: 1, done: 1 });
const entries = optional(listOf(objectOf<Entry>({ text, status: orElse(entryStatus, 'pending') })));
const toolDetails = {
  input: optional(text),
  output: optional(output),
  exitCode: optional(wholeIn(-(2 ** 31), 2 ** 32)),
  diffs: optional(diffs),
  images: optional(listOf(attachment)),
};

const anyItem = { id: newId('item'), taskId: optionalIdOf('task'), status: orElse(itemStatus, 'completed') };
const item = unionOf<NewItem, 'kind'>('kind', {
  user: { ...anyItem, text, attachments: listOf(attachment) },
  text: { ...anyItem, text },
  reasoning: { ...anyItem, text },
  tool: { ...anyItem, name: label, category: orElse(category, 'other'), title: label, ...toolDetails },
  plan: { ...anyItem, text: optional(text), entries },
  notice: { ...anyItem, level: orElse(level, 'info'), text: output },
});

const patch = objectOf<Merged<ItemPatch>>({
  status: optional(itemStatus),
  text: optional(text),
  attachments: optional(listOf(attachment)),
  name: optional(label),
  category: optional(category),
  title: optional(label),
  level: optional(level),
  entries,
  ...toolDetails,
}) as Shape<ItemPatch>;

const task = objectOf<NewTask>({
  id: newId('task'),
  kind: orElse(oneOf<NewTask['kind']>({ shell: 1, subagent: 1, monitor: 1, schedule: 1, thread: 1 }), 'subagent'),
  title: label,
  parentId: optionalIdOf('task'),
  itemId: optionalIdOf('item'),
  detail: optional(text),
  threadId: optional(exactText),
});

// The texts of a request are never clipped, because the user must see all that they approve.
const question = objectOf<Question>({
  id: text,
  header: optional(text),
  text,
  options: listOf(objectOf({ label: text, description: optional(text) })),
  multiple: flag,
  optionsOnly: optional(flag),
  secret: optional(flag),
  default: optional(listOf(text)),
});
const anyRequest = {
  id: newId('request'),
  title: text,
  taskId: optionalIdOf('task'),
  itemId: optionalIdOf('item'),
  carriesNote: optional(oneOf<NonNullable<NewRequest['carriesNote']>>({ always: 1, never: 1 })),
};
const request = unionOf<NewRequest, 'kind'>('kind', {
  approval: {
    ...anyRequest,
    command: optional(text),
    diffs: optional(diffs),
    input: optional(text),
    reason: optional(text),
    always: optional(text),
  },
  question: { ...anyRequest, questions: listOf(question) },
  plan: { ...anyRequest, plan: text, modes: listOf(objectOf<Choice>(choice)) },
});

export const agentEvent = unionOf<AgentEvent, 'type'>('type', {
  session: { sessionId: exactText },
  forked: {},
  'session.lost': {},
  catalog: { catalog },
  'settings.changed': { settings },
  'settings.resolved': { settings },
  context: { context: objectOf<Context>({ usedTokens: count, windowTokens: optional(wholeIn(1, MAX_AMOUNT)) }) },
  limits: {
    limits: listOf(objectOf<PlanLimit>({ name: label, usedPercent: optional(amount), resetsAt: optional(time) })),
    extraUsage: optional(objectOf<ExtraUsage>({ endsAt: optional(time) })),
  },
  account: { account },
  goal: { goal: optional(goal) },
  used: { call: newId('call'), usage, partOf: optionalIdOf('call') },
  activity: { activity: optional(activity) },
  due: { due: flag },
  'turn.started': { id: newId('turn'), messageIds: listOf(exactText), cause: optional(cause) },
  'turn.cause': { id: idOf('turn'), cause },
  'turn.disowned': { id: idOf('turn'), messageId: exactText },
  'turn.ended': {
    id: idOf('turn'),
    status: orElse(oneOf<TurnEnd>({ completed: 1, cancelled: 1, failed: 1, interrupted: 1 }), 'failed'),
    failure: optional(failure),
    usage: optional(usage),
    byModel: optional(listOf(usage)),
    checkpoint: optional(exactText),
  },
  'message.delivered': { id: exactText },
  'message.returned': { id: exactText, reason: optional(explanation), needsHandOver: optional(flag) },
  'item.added': { item, atOnce: optional(flag) },
  'item.updated': { id: idOf('item'), patch },
  'item.appended': { id: idOf('item'), text },
  'item.dropped': { id: idOf('item') },
  'task.started': { task },
  'task.progress': { id: idOf('task'), progress: label },
  'task.appended': { id: idOf('task'), text },
  'task.ended': {
    id: idOf('task'),
    status: orElse(oneOf<TaskEnd>({ completed: 1, failed: 1, stopped: 1 }), 'failed'),
    summary: optional(text),
    output: optional(output),
  },
  'request.opened': { request },
  'request.withdrawn': { id: idOf('request') },
  keep: { keep: optional(oneOf<Keep>({ unknown: 1, state: 1, work: 1 })) },
  marked: { mark: exactText },
  skipped: {},
  exited: { failure: optional(failure) },
});

export const foundSession = objectOf<FoundSession>({
  id: exactText,
  title: clippedText(LIMITS.titleChars),
  cwd: exactText,
  updatedAt: orElse(time, 0),
  archived: optional(flag),
});
