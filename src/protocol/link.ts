// The frames between the daemon and the runner: one JSON object per line on a private socket.

import type { Catalog } from './agents.ts';
import type { ErrorCode } from './errors.ts';
import type { AgentCommand, AgentEvent, Launch, SessionSource } from './events.ts';
import type { Failure, Settings, Usage } from './records.ts';
import type { TerminalSize } from './terminal.ts';
import type { Inspection, InspectionResult } from './thread-tools.ts';
import type { ToolCall, ToolResult } from './tools.ts';

/**
 * Increase this when an old runner's frames or events would be misread. `attach` and `hello.link` must never change,
 * because they are how the two sides find out that their versions differ.
 */
export const LINK_VERSION = 2;

export interface NumberedEvent {
  seq: number;
  at: number;
  threadId: string;
  run: number;
  event: AgentEvent;
}

export interface NumberedCommand {
  id: number;
  threadId: string;
  run: number;
  command: AgentCommand;
}

export interface ExpectedStart {
  threadId: string;
  command: Extract<AgentCommand, { type: 'start' }>;
  launch: Launch;
}

/** How long an agent that was started in advance waits for its thread to be created. */
export const PREWARM_TIMEOUT_MS = 120_000;

export interface TerminalLaunch extends TerminalSize {
  cwd: string;
  env: Record<string, string | undefined>;
  /** This is typed at the shell's first prompt, without Enter. */
  typed?: string;
  /** Runs this in place of an interactive shell, and saves its `TerminalLog` in `logFile` when it ends. */
  run?: { command: string; logFile: string };
}

export interface TerminalState {
  /** In the frames about terminals, this is followed by `/NAME` for each terminal but a thread's first. */
  threadId: string;
  /** `changing` means that the terminal is starting or ending. */
  phase: 'open' | 'changing' | 'ended';
  /** The socket on which an open terminal accepts viewers. */
  socket?: string;
  /** The reason why the terminal could not be opened. */
  failure?: string;
}

export type ToolFrame =
  | { type: 'tool'; threadId: string; call: ToolCall }
  /** The agent no longer waits for that call's result. */
  | { type: 'toolAbandoned'; id: string };

export interface ToolResultFrame {
  type: 'toolResult';
  id: string;
  result: ToolResult;
}

/** A one-off question to a thread's agent, which a throwaway process answers. */
export interface Question {
  id: string;
  threadId: string;
  agent: string;
  launch: Launch;
  cwd: string;
  settings: Settings;
  source?: SessionSource;
  /** This goes ahead of the text, unless the agent has loaded a copy of `source`. */
  handOver?: string;
  text: string;
}

/** It has either `text` or `failure`. `usage` has what was spent in both cases. */
export interface QuestionResult {
  text?: string;
  failure?: Failure;
  usage: Usage[];
}

export type QuestionAnswer = QuestionResult & Pick<Question, 'id' | 'threadId' | 'agent'>;

/** A request about the MCP servers and skills of a thread's running agent. */
export interface InspectionRequest {
  id: string;
  threadId: string;
  run: number;
  asked: Inspection;
}

/** It has either `result` or `error`. */
export interface InspectionAnswer {
  id: string;
  result?: InspectionResult;
  error?: { code: ErrorCode; message: string };
}

export type DaemonFrame =
  | ({ type: 'inspect' } & InspectionRequest)
  | ({ type: 'question' } & Question)
  | { type: 'cancelQuestion'; id: string }
  | ToolResultFrame
  /** Asks for every event after `seq`. */
  | { type: 'attach'; seq: number }
  /**
   * The runner executes a command once, even if it is sent again. A `start` comes with its `launch`, or with the
   * `failure` that explains why there is none.
   */
  | ({ type: 'command'; launch?: Launch; failure?: Failure } & NumberedCommand)
  /** A command without a number. It is used for a Stop that could not be stored, for example on a full disk. */
  | ({ type: 'urgent' } & Omit<NumberedCommand, 'id'>)
  /** Starts an agent in advance for a thread that does not exist yet, so that its first message is answered sooner. */
  | ({ type: 'startAhead' } & ExpectedStart)
  /** The daemon has committed all events up to `seq`, so the runner can forget them. */
  | { type: 'ack'; seq: number }
  /** The runner answers with `pong` at once, even while its outbox is full. */
  | { type: 'ping' }
  | { type: 'catalog'; id: number; launch: Launch; cwd: string }
  | { type: 'openTerminal'; threadId: string; launch: TerminalLaunch }
  | { type: 'closeTerminal'; threadId: string }
  /** Passes on the config's `keepAwake` and `daemonWaitMinutes`. It can be sent before `attach`. */
  | { type: 'keepAwake'; isEnabled: boolean; daemonWaitMs?: number }
  /** Has the same effect as SIGTERM, which Windows cannot deliver. It can be sent before `attach`. */
  | { type: 'terminate' }
  /** Tells the runner to end all agents and exit. The daemon wants no more events. */
  | { type: 'retire' };

export type RunnerFrame =
  | ToolFrame
  /** The replay of unacknowledged events is complete once the daemon has the event `lastSeq`. */
  | {
      type: 'hello';
      /** An older runner would ignore a `question`. */
      answersQuestions?: true;
      /** An older runner would ignore an `inspect`. */
      inspects?: true;
      link: number;
      build: string;
      lastCommand: number;
      lastSeq: number;
      terminals: TerminalState[];
    }
  | ({ type: 'answer' } & QuestionAnswer)
  | ({ type: 'inspected' } & InspectionAnswer)
  | { type: 'pong' }
  | ({ type: 'terminal' } & TerminalState)
  | { type: 'events'; events: NumberedEvent[]; lastCommand: number }
  | { type: 'catalog'; id: number; catalog?: Catalog; failure?: Failure };

/** What a runner leaves on disk when it has to exit with events unacknowledged. */
export interface SavedOutbox {
  link: number;
  instance: string;
  events: NumberedEvent[];
}

/** One end of a connection. */
export interface Wire<Frame> {
  send(frame: Frame): void;
  close(): void;
}
