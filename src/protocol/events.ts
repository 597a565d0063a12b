// The messages between agent adapters and the thread rules. Adapters emit events, and the rules send commands.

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
import type { Goal } from './triggers.ts';
import type { ExtraUsage, PlanLimit } from './usage.ts';

type Without<Union, Key extends PropertyKey> = Union extends unknown ? Omit<Union, Key> : never;

/**
 * An item as an adapter reports it; the rules add its position and times. Its id must be unique within the thread, even
 * across agent processes.
 */
export type NewItem = Without<Item, 'seq' | 'turnId' | 'startedAt' | 'endedAt' | 'clipped' | 'decision'>;
export type ItemPatch = Partial<Without<NewItem, 'id' | 'kind' | 'taskId'>>;
export type NewTask = Pick<Task, 'id' | 'title' | 'parentId' | 'itemId' | 'detail' | 'threadId'> & {
  kind: Exclude<Task['kind'], 'trigger'>;
};
export type NewRequest = Without<Request, 'seq' | 'status' | 'createdAt' | 'closedAt' | 'answer'>;
export type TaskEnd = 'completed' | 'failed' | 'stopped';

/**
 * What would be lost with an agent's process, from least to most. `unknown`: the agent does not say. `state`: something
 * that the next turn may build on, such as an MCP server's memory. `work`: a command, a schedule or an "Always allow".
 */
export const KEEPS = ['unknown', 'state', 'work'] as const;
export type Keep = (typeof KEEPS)[number];

export type AgentEvent =
  /** Gives the id of the agent's session. An adapter must report it only once the session can be resumed. */
  | { type: 'session'; sessionId: string }
  /** The process has loaded the context of the `fork` that it was started with. This event comes before `session`. */
  | { type: 'forked' }
  /** The session could not be resumed, so this process begins with no context. */
  | { type: 'session.lost' }
  | { type: 'catalog'; catalog: Catalog }
  /** The user changed a setting inside the agent, through a slash command or by approving a plan. */
  | { type: 'settings.changed'; settings: Settings }
  | { type: 'settings.resolved'; settings: Settings }
  | { type: 'context'; context: Context }
  /** Reports how much of the account's plan is used. Limits that the event leaves out keep their earlier values. */
  | { type: 'limits'; limits: PlanLimit[]; extraUsage?: ExtraUsage }
  | { type: 'account'; account: Account }
  /** The agent's own `/goal` has changed. With no `goal`, it has none. */
  | { type: 'goal'; goal?: Goal }
  /**
   * Reports the tokens of one model call, by the agent or a subagent, as soon as they are known. They are counted if
   * the process ends before `turn.ended` gives their sum. An importer uses the same `call` id for the same call, also
   * in a fork, so that it is not counted twice. If an agent does not report single calls, one `call` with no tokens
   * stands for them all, and the importer's calls name it in `partOf`.
   */
  | { type: 'used'; call: string; usage: Usage; partOf?: string }
  /** The activity lasts until the next output, the end of the turn, or an event with no `activity`. */
  | { type: 'activity'; activity?: Activity }
  /**
   * Says that the agent may be about to start a turn by itself. Report `true` before the `task.ended` that may cause
   * that turn. The flag is cleared when a turn starts, or after 2 s with no open turn.
   */
  | { type: 'due'; due: boolean }
  /** A turn with no `messageIds` is a continuation, which the agent started by itself. */
  | { type: 'turn.started'; id: string; messageIds: string[]; cause?: Cause }
  | { type: 'turn.cause'; id: string; cause: Cause }
  /** The open turn was not started by this message after all. The message goes back to `sent`, for a later turn. */
  | { type: 'turn.disowned'; id: string; messageId: string }
  /**
   * Closes the turn's open items and the root agent's requests. `usage` covers only this turn. `checkpoint` is the
   * place in the session from which a fork would continue.
   */
  | {
      type: 'turn.ended';
      id: string;
      /** Only importers report `interrupted`. For a running agent, the `exited` event has that effect. */
      status: 'completed' | 'cancelled' | 'failed' | 'interrupted';
      failure?: Failure;
      usage?: Usage;
      /** Splits `usage` by model, if the turn used several models. */
      byModel?: Usage[];
      checkpoint?: string;
    }
  /** The agent took the message into the turn that is already open. */
  | { type: 'message.delivered'; id: string }
  /**
   * The message was given back unprocessed. With `needsHandOver`, the runner gave it back because it was sent before the
   * daemon knew that the session is lost, and the rules send it again.
   */
  | { type: 'message.returned'; id: string; reason?: string; needsHandOver?: boolean }
  /**
   * An item with no `taskId` belongs to the open turn. A notice that arrives while no turn is open is kept for the next
   * turn, unless `atOnce` is set.
   */
  | { type: 'item.added'; item: NewItem; atOnce?: boolean }
  | { type: 'item.updated'; id: string; patch: ItemPatch }
  /** Appends to a running item's text, or to a running tool's output. */
  | { type: 'item.appended'; id: string; text: string }
  /** The agent discarded the item, for example after the model's stream broke off. */
  | { type: 'item.dropped'; id: string }
  /** Starts a task, or reopens one that has ended. */
  | { type: 'task.started'; task: NewTask }
  | { type: 'task.progress'; id: string; progress: string }
  | { type: 'task.appended'; id: string; text: string }
  /** Closes the task's open items and requests. `output` replaces what was appended. */
  | { type: 'task.ended'; id: string; status: TaskEnd; summary?: string; output?: string }
  | { type: 'request.opened'; request: NewRequest }
  | { type: 'request.withdrawn'; id: string }
  /** The runner reports this, shortly after the agent has come to rest. With no `keep`, nothing would be lost. */
  | { type: 'keep'; keep?: Keep }
  /** The process was a spare, so its owner mark has this in place of the thread's id. */
  | { type: 'marked'; mark: string }
  /** Some of the agent's output could not be read or stored. The thread shows a notice about this once per turn. */
  | { type: 'skipped' }
  /** This is the last event of a process. It closes every turn, task and request that the process left open. */
  | { type: 'exited'; failure?: Failure };

/** A session to copy: up to the checkpoint `at`, or else all of it. */
export type SessionSource = Pick<Checkpoint, 'sessionId'> & Partial<Checkpoint>;

export interface OutgoingMessage {
  id: string;
  text: string;
  attachments: Attachment[];
  steer: boolean;
  /** Another agent wrote the message, so nothing in it may act with the user's authority. */
  delegated?: true;
}

/** A command's name can contain any characters, but a word with a second slash is a path. */
export const isSlashCommand = (text: string) => /^\/[^\s/]+(\s|$)/.test(text);

/** A hand-over goes before the text, and agents recognize a slash command only at the very start of a message. */
export const canCarryHandOver = ({ text }: { text: string }) => !isSlashCommand(text);

/** Escapes `@`, because agents read a file that a message mentions with `@` without asking for permission. */
export const withoutMentions = (text: string) => text.replace(/(?<![a-z0-9])@/gi, '\\@');

export type AgentCommand =
  | {
      type: 'start';
      agent: string;
      cwd: string;
      sessionId?: string;
      /** The hand-over, sent only to a runner of another build, which may not know `needsHandOver`. */
      ifLost?: string;
      /** The user asked for a restart. See `AgentContext.fresh`. */
      fresh?: true;
      fork?: Checkpoint;
      settings: Settings;
      /** What a new session in this folder last used. A resumed session would keep its old settings. */
      defaults?: Settings;
    }
  /** `handOver` goes ahead of the text, unless the agent has forked. */
  | { type: 'send'; message: OutgoingMessage; handOver?: string }
  | { type: 'withdraw'; messageId: string }
  | { type: 'interrupt'; turnId: string }
  | { type: 'stopTask'; taskId: string }
  /** An answer that is marked `secret` is sent to the runner and is never stored. */
  | { type: 'answer'; requestId: string; answer: Decided; secret?: true }
  | { type: 'configure'; settings: Settings }
  /** Ends the process and its descendants. With `force`, the agent is not first asked to exit. */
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
