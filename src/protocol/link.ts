// The frames between the daemon and the runner: one JSON object per line on a private socket.

import type { Catalog } from './agents.ts';
import type { AgentCommand, AgentEvent, Launch } from './events.ts';
import type { Failure } from './records.ts';
import type { TerminalSize } from './terminal.ts';
import type { ToolCall, ToolResult } from './tools.ts';

/** Raise it when an old runner's frames or events would be misread. `attach` and `hello.link` must keep their form. */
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

/** How long an agent that was started ahead waits for its thread. */
export const AHEAD_MS = 120_000;

export interface TerminalLaunch extends TerminalSize {
  cwd: string;
  env: Record<string, string | undefined>;
}

export interface TerminalState {
  threadId: string;
  /** `changing`: it is starting or ending. */
  phase: 'open' | 'changing' | 'ended';
  /** Where an open one takes viewers. */
  socket?: string;
  /** Why it never opened. */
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

export type DaemonFrame =
  | ToolResultFrame
  /** Asks for every event after `seq`. */
  | { type: 'attach'; seq: number }
  /** Carried out once, however often it comes. A `start` comes with its launch, or with why there is none. */
  | ({ type: 'command'; launch?: Launch; failure?: Failure } & NumberedCommand)
  /** The same with no number, for a Stop that could not be stored. */
  | ({ type: 'urgent' } & Omit<NumberedCommand, 'id'>)
  /** The start that a thread which does not exist yet is expected to cause. */
  | ({ type: 'startAhead' } & ExpectedStart)
  /** Events up to `seq` are committed. */
  | { type: 'ack'; seq: number }
  /** Answered by `pong` at once, also while the outbox is full. */
  | { type: 'ping' }
  | { type: 'catalog'; id: number; launch: Launch; cwd: string }
  | { type: 'openTerminal'; threadId: string; launch: TerminalLaunch }
  | { type: 'closeTerminal'; threadId: string }
  /** The config's setting. It needs no `attach`. */
  | { type: 'keepAwake'; isEnabled: boolean }
  /** Does what SIGTERM does, which Windows cannot deliver. It needs no `attach`. */
  | { type: 'terminate' }
  /** End all agents and exit; no event is wanted any more. */
  | { type: 'retire' };

export type RunnerFrame =
  | ToolFrame
  /** `lastSeq`: the daemon has caught up once it has that event. */
  | { type: 'hello'; link: number; build: string; lastCommand: number; lastSeq: number; terminals: TerminalState[] }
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
