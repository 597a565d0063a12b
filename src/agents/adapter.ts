// The contract between an agent's adapter and the rest of Afterturn.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { AgentCheck, Capabilities, Found } from '../protocol/agents.ts';
import type { AgentEvent, Decided, Keep, Launch, OutgoingMessage, SessionSource } from '../protocol/events.ts';
import type { FoundSession } from '../protocol/imports.ts';
import type { Ranks } from '../protocol/ranks.ts';
import type { Attachment, Checkpoint, Choice, Failure, ItemOf, Settings } from '../protocol/records.ts';
import type { McpSignIn, ThreadTools } from '../protocol/thread-tools.ts';
import type { ToolCall, ToolResult } from '../protocol/tools.ts';
import type { ImportWriter } from './import-writer.ts';

/** Describes an agent. Every process loads this, so import any heavy code on demand inside `check`. */
export interface Adapter {
  label: string;
  capabilities: Capabilities;
  /** List the modes if they are fixed, so that an invalid mode is refused before the agent starts. */
  modes?: Choice[];
  /** How much each mode permits. Leave out a mode if that is unknown or depends on the user's own files. */
  ranks?: Ranks;
  /** The arguments with which a profile lets the agent do anything, whichever mode is chosen. */
  bypassArgs?: string[];
  /** Returns the user's rules that extend or restrict `mode` in `cwd`. Without this, the rules count as unknown. */
  rulesIn?(cwd: string, launch: Launch, mode?: string): Rule[];
  efforts?: string[];
  /** True if the adapter forwards the agent's delegation calls itself. It then gets `callTool` instead of `tools`. */
  relaysTools?: boolean;
  scripted?: boolean;
  /** True for a generic adapter that works only for config entries which give a `command`. */
  needsCommand?: boolean;
  /** Finds what in `cwd` or above would run code or grant permission, apart from the user's own configuration. */
  inspectFolder(cwd: string, launch: Launch, stateFolder: string): Found[];
  /** Whether the agent can be started ahead in `cwd`: until a message comes, it does no work and saves nothing. */
  startsWithoutTrace?(cwd: string): boolean;
  /** Whether a spare process can be started before its folder is known. It needs an entry in `PARKERS`. */
  canPark?(launch: Launch): boolean;
  check(launch: Launch): Promise<AgentCheck>;
  /** Set this when the agent has an entry in `importers.ts`. */
  canImport?: boolean;
  terminal?: AgentTerminal;
  upkeep?: Upkeep;
}

/** The agent's own commands, which Afterturn types into a terminal for the user to run. */
export interface Upkeep {
  locate(launch: Launch): Promise<{ path: string; env: Launch['env'] }>;
  /** The program's arguments for signing in. With none, the user signs in inside the program. */
  signIn: string[];
  /** A whole command line. */
  install: string;
  /** The program's arguments for updating itself. Without them, installing again updates it. */
  update?: string[];
  /** The program comes with Afterturn, so it is installed and updated only if the config gives a `command`. */
  isBundled?: boolean;
  /** The folder that the agent uses when `terminal.homeVariable` is not set. */
  usualHome?: string;
  /** A variable that holds a sign-in, and wins over the one in the agent's folder unless it is empty. */
  signInVariable?: string;
}

/** When you add a capability here, turn it off in each adapter whose agent lacks it. */
export const ALL_CAPABILITIES: Capabilities = {
  steer: true,
  stopTask: true,
  stopSparesTasks: true,
  images: true,
  resume: true,
  fork: true,
  delegate: true,
  listsTools: true,
};

/** Starts the agent, in the runner. It rejects with an `AgentFailure` if the agent cannot start. */
export type Connect = (context: AgentContext) => Promise<Connection>;

/** Starts a spare process, for a context that has no folder yet. The result becomes `parked` for `Connect`. */
export type Park = (context: AgentContext) => Promise<unknown>;

/** Runs in its own process, with the launch's environment. It must not change a session or run a project's code. */
export type OpenImporter = (context: AgentContext) => Promise<Importer>;

/** Describes how to continue a session in the agent's own terminal: `homeVariable=… program resume SESSION`. */
export interface AgentTerminal {
  program: string;
  resume: string;
  homeVariable: string;
  /** True if the agent refuses a session that another process has open. */
  isExclusive?: boolean;
  /**
   * Whether the conversation has an entry later than `since`, ignoring metadata records. The daemon calls this before
   * each message to an idle thread, so it must start no process and read very little. Subagents' entries count only if
   * `withSubagents` is set. `lastEnd` is when the thread's last turn ended, for an agent that can redo undone turns.
   */
  hasNewEntries(
    session: { id: string; cwd: string; since: number; lastEnd?: number; withSubagents: boolean },
    env: Launch['env'],
  ): Promise<boolean>;
  /**
   * Returns the root conversation's entries later than `since`, from all branches, in the order written. It must start
   * no process. An agent that is not `isExclusive` needs this, because two processes can write to one of its sessions.
   */
  entriesSince?(session: { id: string; cwd: string; since: number }, env: Launch['env']): Promise<SessionEntry[]>;
}

export interface SessionEntry {
  /** An importer accepts this id as `ImportWriter.upTo`. */
  id: string;
  parentId?: string | null;
  at: number;
  /** A prompt is anything that can start a turn. A reply is a finished answer from the model. */
  role?: 'prompt' | 'reply';
  /** The entry's checkpoint, if it differs from the id. */
  checkpoint?: string;
}

export interface Rule {
  /** Equal rules have equal text, whichever file they are written in. */
  text: string;
  effect: 'limits' | 'grants' | 'either';
  /** True if the rule's path is relative to the agent's folder, so that it means other files in another folder. */
  relative?: boolean;
}

export interface Importer {
  /** A session's `title` may be a whole message. It is clipped later. */
  list(): Promise<FoundSession[]>;
  read(session: FoundSession, writer: ImportWriter): Promise<void>;
  close?(): Promise<void>;
}

export interface AgentContext {
  launch: Launch;
  cwd: string;
  /** The session to resume. If resuming fails, emit `session.lost` and start a new session. */
  sessionId?: string;
  /** Replaces `sessionId`: copy the session up to this checkpoint and emit `forked`, or else start a new session. */
  fork?: Checkpoint;
  settings: Settings;
  /** The last catalog's `defaults`, for a resume or fork, where the session may have restored its old settings. */
  defaults?: Settings;
  /** The user asked for a restart, so no process that has already read the agent's configuration may be used. */
  fresh?: true;
  /** True if the agent is started only to report a `catalog`. It gets no message, and must save no session. */
  catalogOnly: boolean;
  /**
   * Set if the agent is started to answer one side question. It must offer the model no tool and keep no session. If it
   * can load a copy of `source`, it emits `forked`. The thread's own process may be writing to that session meanwhile.
   */
  throwaway?: { source?: SessionSource };
  /** Set if the agent is started ahead. It resolves when a thread takes over, so wait for it before saving anything. */
  claimed?: Promise<unknown>;
  /** The adapter's own spare process, with the same launch and settings. Use it or end it. */
  parked?: unknown;
  /** The MCP server to give the agent, if the adapter declares the `delegate` capability. */
  tools?: ToolOffer;
  callTool?: CallTool;
  /** A private folder for this adapter's files, shared by its threads. It may not exist yet. */
  stateFolder: string;
  emit(event: AgentEvent): void;
  log(message: string, detail?: unknown): void;
  /**
   * Starts a process that the runner ends, with all its descendants, when the connection ends. Its stdout pauses while
   * the outbox is full. A `shared` process serves several threads, and runs until `endShared` is called.
   */
  spawn(command: string, args: string[], options?: SpawnOptions): ChildProcessWithoutNullStreams;
  /**
   * Ends a `shared` process and all its descendants. With `part`, it ends only the processes whose owner mark has that
   * suffix. It still works after this connection has ended.
   */
  endShared(child: ChildProcessWithoutNullStreams, part?: string): Promise<void>;
  /** Makes another source of the agent's output pause while the outbox is full. */
  gate(source: Readable): Readable;
  attachmentPath(attachment: Attachment): string;
  saveAttachment(name: string, mediaType: string, bytes: Uint8Array): Attachment;
}

/** An MCP server over Streamable HTTP. Keep its secret headers out of arguments, the environment, files and logs. */
export interface ToolOffer {
  name: string;
  url: string;
  headers: Record<string, string>;
}

export type CallTool = (name: string, input: ToolCall['input'], cancelled: AbortSignal) => Promise<ToolResult>;

export interface SpawnOptions {
  cwd?: string;
  /** The default is `launch.env`. */
  env?: Record<string, string | undefined>;
  shared?: boolean;
}

/**
 * One thread's running agent. Each call starts only after the previous one has settled, so no call may wait for a turn.
 * Only `close` can come at any time. Results are reported as events. When the agent dies, emit `exited`.
 */
export interface Connection {
  /** An adapter with the `listsTools` capability sets this while its agent runs. */
  readonly inspector?: Inspector;
  /** Emit `turn.started`, `message.delivered` or `message.returned` for it. A returned message may be sent again. */
  send(message: OutgoingMessage): Promise<void>;
  /** Whether this slash command is a prompt for the model, and so needs a reply. Omit it if the agent cannot tell. */
  isPrompt?(command: string): boolean;
  /** Withdraws a sent message and emits `message.returned`, unless the agent has already accepted the message. */
  withdraw(messageId: string): Promise<void>;
  /** This is called only while the turn to cancel is open. */
  interrupt(): Promise<void>;
  stopTask(taskId: string): Promise<void>;
  answer(requestId: string, answer: Decided): Promise<void>;
  /** `settings` is the user's complete choice. A missing field means the agent's own default. */
  configure(settings: Settings): Promise<void>;
  /**
   * Ends the turn, tasks and schedules without another model call. The runner then ends any remaining processes.
   * `isWanted` is false after a failure. In that case, keep whatever outlives the process, such as durable schedules.
   */
  close(isWanted: boolean): Promise<void>;
  /** What only the adapter knows of what a release would lose. The runner finds leftover processes by itself. */
  keeping?: {
    /** This is asked whenever the agent has come to rest. */
    current?(): Keep | undefined;
    /** Whether a call of this tool can leave state in the process. The default is true for the category `other`. */
    mayHoldState?(tool: Pick<ItemOf<'tool'>, 'name' | 'category'>): boolean;
    /** Whether the agent started this process for its own use, and would start it again when needed. */
    isHelper?(process: { command: string; isInAgentsGroup: boolean }): boolean;
    /** Whether "Always allow" on this open request outlives the process, or is covered by `current`. */
    savesGrant?(requestId: string): boolean;
  };
}

/** Reads and repairs the agent's MCP servers and skills. Its calls can come at any time, even during a turn. */
export interface Inspector {
  list(): Promise<ThreadTools>;
  /** The values in the servers' configuration and the environment that must be hidden in any error. */
  secrets(): Promise<string[]>;
  reconnect(server: string): Promise<unknown>;
  /** Starts the agent's own OAuth sign-in. The agent receives and stores the token. */
  signIn(server: string): Promise<McpSignIn>;
  /** Takes the address to which the browser was redirected. Without this, it is passed to the agent's own listener. */
  finishSignIn?(server: string, redirectUrl: URL): Promise<unknown>;
}

export class AgentFailure extends Error {
  readonly failure: Failure;

  constructor(code: Failure['code'], message: string) {
    super(message);
    this.failure = { code, message };
  }
}
