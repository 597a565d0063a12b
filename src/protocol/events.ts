// The one vocabulary between adapters and the thread rules: events come up, commands go down.

import type { Catalog } from './agents.ts';
import type {
  Account,
  Activity,
  Answer,
  Attachment,
  Cause,
  Checkpoint,
  Context,
  Failure,
  Item,
  Request,
  Settings,
  Task,
  Usage,
} from './records.ts';
import type { ExtraUsage, PlanLimit } from './usage.ts';

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

/** The rules add place and times. Ids must be unique within the thread, across its processes. */
export type NewItem = Without<Item, 'seq' | 'turnId' | 'startedAt' | 'endedAt' | 'clipped' | 'decision'>;
export type ItemPatch = Partial<Without<NewItem, 'id' | 'kind' | 'taskId'>>;
export type NewTask = Pick<Task, 'id' | 'kind' | 'title' | 'parentId' | 'itemId' | 'detail' | 'threadId'>;
export type NewRequest = Without<Request, 'seq' | 'status' | 'createdAt' | 'closedAt' | 'answer'>;
export type TaskEnd = 'completed' | 'failed' | 'stopped';

export type AgentEvent =
  /** The id to resume with. Report it only once it can be resumed. */
  | { type: 'session'; sessionId: string }
  /** This process has the context of the `fork` that it was started with. It comes before `session`. */
  | { type: 'forked' }
  /** The session could not be resumed, so this process begins with no context. */
  | { type: 'session.lost' }
  | { type: 'catalog'; catalog: Catalog }
  /** The user's choice changed inside the agent, through a slash command or an approved plan. */
  | { type: 'settings.changed'; settings: Settings }
  | { type: 'settings.resolved'; settings: Settings }
  | { type: 'context'; context: Context }
  /** How much of the account's plan is used. Windows that it leaves out stay as they were. */
  | { type: 'limits'; limits: PlanLimit[]; extraUsage?: ExtraUsage }
  | { type: 'account'; account: Account }
  /**
   * Tokens of one model call, a subagent's too, as soon as they are known. They count if the process ends before a
   * `turn.ended` has given their sum. The importer has the same `call` for it, in this session and in any fork.
   * Where calls are not reported one by one, a `call` with no tokens stands for them, and an importer's are `partOf` it.
   */
  | { type: 'used'; call: string; usage: Usage; partOf?: string }
  /** Lasts until the next output, the turn's end, or an event with no `activity`. */
  | { type: 'activity'; activity?: Activity }
  /** Report `true` before the task end that may wake the agent. A turn's start, or 2 s with none open, clears it. */
  | { type: 'due'; due: boolean }
  /** With no `messageIds` the turn is a continuation. */
  | { type: 'turn.started'; id: string; messageIds: string[]; cause?: Cause }
  | { type: 'turn.cause'; id: string; cause: Cause }
  /** The open turn proves to be a continuation. The message counts as sent again, for a later turn to take up. */
  | { type: 'turn.disowned'; id: string; messageId: string }
  /** Closes the turn's open items and the root agent's requests. `usage` is this turn's alone. `checkpoint` is where a fork would go on. */
  | {
      type: 'turn.ended';
      id: string;
      /** `interrupted` is for importers; live, an exit says so. */
      status: 'completed' | 'cancelled' | 'failed' | 'interrupted';
      failure?: Failure;
      usage?: Usage;
      /** `usage` in parts, where several models had one. */
      byModel?: Usage[];
      checkpoint?: string;
    }
  /** The agent took the message into the turn that is already open. */
  | { type: 'message.delivered'; id: string }
  /** The agent will not take the message up. */
  | { type: 'message.returned'; id: string; reason?: string }
  /** An item with no `taskId` belongs to the open turn. A notice with no turn open waits for the next one, unless it must show `atOnce`. */
  | { type: 'item.added'; item: NewItem; atOnce?: boolean }
  | { type: 'item.updated'; id: string; patch: ItemPatch }
  /** More of a running item's text, or of a running tool's output. */
  | { type: 'item.appended'; id: string; text: string }
  /** The agent took the item back, as after a dropped model stream. */
  | { type: 'item.dropped'; id: string }
  /** Starts a task, or reopens one that has ended. */
  | { type: 'task.started'; task: NewTask }
  | { type: 'task.progress'; id: string; progress: string }
  | { type: 'task.appended'; id: string; text: string }
  /** Closes the task's open items and requests. `output` replaces what was appended. */
  | { type: 'task.ended'; id: string; status: TaskEnd; summary?: string; output?: string }
  | { type: 'request.opened'; request: NewRequest }
  | { type: 'request.withdrawn'; id: string }
  /** Some of the agent's output could not be read or stored. The thread says so, once in a turn. */
  | { type: 'skipped' }
  /** The last event of a process. It settles everything that the process held open. */
  | { type: 'exited'; failure?: Failure };

export interface OutgoingMessage {
  id: string;
  text: string;
  attachments: Attachment[];
  steer: boolean;
  /** Another agent wrote it, so nothing in it may act with the user's authority. */
  delegated?: true;
}

/** Its name can have any characters, but one with a second slash is a path. */
export const isSlashCommand = (text: string) => /^\/[^\s/]+(\s|$)/.test(text);

/** A slash command is one only at the very start of a message. */
export const canCarryHandOver = ({ text }: { text: string }) => !isSlashCommand(text);

/** Agents read in a file that a message mentions with `@`, without asking. */
export const withoutMentions = (text: string) => text.replace(/(?<![a-z0-9])@/gi, '\\@');

export type AgentCommand =
  /** `ifLost` is a hand-over for the messages that are sent before anyone knows that the session is lost. */
  | {
      type: 'start';
      agent: string;
      cwd: string;
      sessionId?: string;
      ifLost?: string;
      fork?: Checkpoint;
      settings: Settings;
      /** What a new session there last used, for one that comes back with the choices that it had. */
      defaults?: Settings;
    }
  /** `handOver` goes ahead of the text, unless the agent has forked. */
  | { type: 'send'; message: OutgoingMessage; handOver?: string }
  | { type: 'withdraw'; messageId: string }
  | { type: 'interrupt'; turnId: string }
  | { type: 'stopTask'; taskId: string }
  /** A `secret` one goes to the runner, and is never stored. */
  | { type: 'answer'; requestId: string; answer: Decided; secret?: true }
  | { type: 'configure'; settings: Settings }
  /** Ends the process and its descendants. With `force`, the agent is not asked first. */
  | { type: 'close'; force: boolean };

export type Decided = Answer & { decision: NonNullable<Answer['decision']> };

/** How to run one configured agent. It can hold secrets, so it is sent to the runner and never stored. */
export interface Launch {
  adapter: string;
  command?: string;
  args: string[];
  env: Record<string, string>;
  /** The variables in `env` that the config sets for this agent. The daemon inherited the others. */
  configuredEnv?: string[];
  /** The agent is offered the tools to delegate. */
  delegates?: boolean;
}
