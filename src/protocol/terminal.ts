// The frames of the WebSocket at /api/threads/:id/terminal. A terminal keeps running through an upgrade, so existing
// frames must never change.

/** This environment variable holds the thread's id in the shell of the thread's terminal. */
export const TERMINAL_VARIABLE = 'AFTERTURN_TERMINAL';

/** A thread's shells are named by numbers. A call that names no terminal means this one. */
export const FIRST_TERMINAL = '1';
/** The terminal in which the dev server runs. */
export const RUN_TERMINAL = 'run';

/** Stands in for a thread's id as the owner of the terminals that hold an agent's own commands. */
export const AGENT_TERMINALS = 'agents';
export const AGENT_ACTIONS = ['sign-in', 'install', 'update'] as const;
export type AgentAction = (typeof AGENT_ACTIONS)[number];

export interface AgentTerminalPlace {
  agent: string;
  action: AgentAction;
  machine?: string;
}

export const agentTerminalName = ({ agent, action }: { agent: string; action: string }) => `${agent}.${action}`;

/** What a terminal's process answers to a plain GET, and saves when its command has ended. */
export interface TerminalLog {
  /** The last lines, without colours. */
  output: string;
  exitCode?: number;
}

export interface TerminalSize {
  cols: number;
  rows: number;
}

export type TerminalFrame =
  /** Writing `data` to a freshly reset terminal of this size restores the scrollback, screen, cursor and modes. */
  | ({ type: 'screen'; data: string } & TerminalSize)
  | { type: 'output'; data: string }
  | ({ type: 'size' } & TerminalSize)
  /** There is no exit code if the terminal was closed rather than its shell exiting. */
  | { type: 'ended'; exitCode?: number }
  | { type: 'heartbeat' };

export type ViewerFrame =
  /** The terminal answers a viewer's first `size` with a `screen`. */
  | ({ type: 'size' } & TerminalSize)
  | { type: 'input'; data: string }
  /** The viewer has drawn this many more characters. A browser's WebSocket has no other form of backpressure. */
  | { type: 'drawn'; chars: number };
