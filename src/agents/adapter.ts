// What an adapter gives the rest of Afterturn, and what it is given.

import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import type { Readable } from 'node:stream';
import type { AgentCheck, Capabilities, Found } from '../protocol/agents.ts';
import type { AgentEvent, Decided, Launch, OutgoingMessage } from '../protocol/events.ts';
import type { FoundSession } from '../protocol/imports.ts';
import type { Ranks } from '../protocol/ranks.ts';
import type { Attachment, Checkpoint, Choice, Failure, Settings } from '../protocol/records.ts';
import type { ToolCall, ToolResult } from '../protocol/tools.ts';
import type { ImportWriter } from './import-writer.ts';

/** The daemon loads this too, so keep it light: import heavy code inside `check`. */
export interface Adapter {
  label: string;
  capabilities: Capabilities;
  /** Where they are fixed, so that a wrong one is refused before the agent starts. */
  modes?: Choice[];
  /** Leave out a mode whose reach is unknown, or follows the user's own files. */
  ranks?: Ranks;
  /** Arguments of a set-up that let the agent do anything, whichever mode is chosen. */
  bypassArgs?: string[];
  /** What the user's settings add to `mode`, or take from it, in `cwd`. Left out, they count as unknown. */
  rulesIn?(cwd: string, launch: Launch, mode?: string): Rule[];
  efforts?: string[];
  /** It passes the agent's calls to delegate on itself, so it gets `callTool` in place of `tools`. */
  relaysTools?: boolean;
  scripted?: boolean;
  /** No agent by itself: it serves the config's entries that give a command. */
  needsCommand?: boolean;
  /** What in `cwd` or above it, the user's own configuration aside, would run code or grant permission. */
  inspectFolder(cwd: string, launch: Launch, stateFolder: string): Found[];
  /** Whether a start there that gets no message does no work and leaves no session, so it can be made on a guess. */
  startsWithoutTrace?(cwd: string): boolean;
  check(launch: Launch): Promise<AgentCheck>;
  /** Set this when the agent has an entry in `importers.ts`. */
  canImport?: boolean;
  terminal?: OwnTerminal;
}

/** Starts the agent, in the runner. It rejects with an `AgentFailure` if the agent cannot start. */
export type Connect = (context: AgentContext) => Promise<Connection>;

/** Runs in its own process, with the launch's environment. It must not change a session or run a project's code. */
export type OpenImporter = (context: AgentContext) => Promise<Importer>;

/** How a session goes on in the agent's own terminal: `homeVariable=… program resume SESSION`. */
export interface OwnTerminal {
  program: string;
  resume: string;
  homeVariable: string;
  /** It refuses a session that another process has open. */
  isExclusive?: boolean;
  /**
   * Whether the conversation has a record later than `since`; bookkeeping does not count. The daemon asks before a
   * message to an idle thread, so it must start no process and read next to nothing. Subagents' records may count only
   * `withSubagents`. `lastEnd` is when the thread's last turn ended, for an agent that can bring back undone turns.
   */
  hasGoneOn(
    session: { id: string; cwd: string; since: number; lastEnd?: number; withSubagents: boolean },
    env: Launch['env'],
  ): Promise<boolean>;
  /**
   * The root conversation's entries later than `since`, on every branch, in the order of writing. It must start no
   * process. An agent that is not `isExclusive` needs it, since two processes can then write to one session.
   */
  entriesSince?(session: { id: string; cwd: string; since: number }, env: Launch['env']): Promise<SessionEntry[]>;
}

export interface SessionEntry {
  /** What an importer takes as `ImportWriter.upTo`. */
  id: string;
  parentId?: string | null;
  at: number;
  /** A prompt is anything that can begin a turn. A reply is a finished answer of the model's. */
  role?: 'prompt' | 'reply';
  /** Where it is not the id. */
  checkpoint?: string;
}

export interface Rule {
  /** The same for the same rule, wherever it is written. */
  text: string;
  effect: 'limits' | 'grants' | 'either';
  /** It names a path from the agent's folder, so from another folder it means other files. */
  relative?: boolean;
}

export interface Importer {
  /** A `title` can be a whole message. */
  list(): Promise<FoundSession[]>;
  read(session: FoundSession, writer: ImportWriter): Promise<void>;
  close?(): Promise<void>;
}

export interface AgentContext {
  launch: Launch;
  cwd: string;
  /** The session to resume. If that fails, add a notice and go on afresh. */
  sessionId?: string;
  /** In place of `sessionId`: copy that session up to there, and emit `forked`. If that fails, just go on afresh. */
  fork?: Checkpoint;
  settings: Settings;
  /** For a resume or fork: the `defaults` of the last catalog, since a session can come back with its old choices. */
  defaults?: Settings;
  /** Started only to report a `catalog`: no message follows, so leave no session behind. */
  catalogOnly: boolean;
  /** Set for a start on a guess. It resolves if the thread comes, so whatever would leave a trace can wait for it. */
  claimed?: Promise<void>;
  /** An MCP server to give the agent, if it declares `delegate`. */
  tools?: ToolOffer;
  callTool?: CallTool;
  /** A private folder for files of this adapter's own, shared by its threads. It may not exist yet. */
  stateFolder: string;
  emit(event: AgentEvent): void;
  log(message: string, detail?: unknown): void;
  /**
   * Starts a process that the runner ends, with all its descendants, when the connection ends. Its stdout pauses
   * while the outbox is full. A `shared` one serves several threads, and lives until `endShared`.
   */
  spawn(command: string, args: string[], options?: SpawnOptions): ChildProcessWithoutNullStreams;
  /**
   * Ends a `shared` process with all its descendants, or only those whose owner mark it has extended by `/part`. It
   * still works after this connection has ended.
   */
  endShared(child: ChildProcessWithoutNullStreams, part?: string): Promise<void>;
  /** Makes another source of the agent's output pause while the outbox is full. */
  gate(source: Readable): Readable;
  attachmentPath(attachment: Attachment): string;
  saveAttachment(name: string, mediaType: string, bytes: Uint8Array): Attachment;
}

/** Streamable HTTP. The headers hold a credential: keep them out of arguments, the environment, files and logs. */
export interface ToolOffer {
  name: string;
  url: string;
  headers: Record<string, string>;
}

export type CallTool = (name: string, input: ToolCall['input'], cancelled: AbortSignal) => Promise<ToolResult>;

export interface SpawnOptions {
  cwd?: string;
  /** Default: `launch.env`. */
  env?: Record<string, string | undefined>;
  shared?: boolean;
}

/**
 * One thread's live agent. Calls come one at a time, each after the one before has settled, so none may wait for a
 * turn; only `close` can overtake. Outcomes are reported as events. When the agent dies, emit `exited`.
 */
export interface Connection {
  /** Answered by `turn.started`, `message.delivered` or `message.returned`. The same id can come again after a return. */
  send(message: OutgoingMessage): Promise<void>;
  /** For an agent that can tell: whether this slash command is a prompt for the model, and so calls for a reply. */
  isPrompt?(command: string): boolean;
  /** Takes back a sent message and emits `message.returned`, unless the agent has taken it up already. */
  withdraw(messageId: string): Promise<void>;
  /** Called only while the turn to cancel is open. */
  interrupt(): Promise<void>;
  stopTask(taskId: string): Promise<void>;
  answer(requestId: string, answer: Decided): Promise<void>;
  /** The whole of the user's choice; an absent field means the agent's own default. */
  configure(settings: Settings): Promise<void>;
  /**
   * Ends the turn, tasks and schedules with no further model call. The runner ends whatever processes remain.
   * `isWanted` is false after a fault, which must destroy nothing that would outlive the process.
   */
  close(isWanted: boolean): Promise<void>;
}

export class AgentFailure extends Error {
  readonly failure: Failure;

  constructor(code: Failure['code'], message: string) {
    super(message);
    this.failure = { code, message };
  }
}
