// The frames of the WebSocket at /api/threads/:id/terminal. A terminal outlives upgrades, so only add to them.

/** Set in a terminal's shell, to its thread's id. */
export const TERMINAL_VARIABLE = 'AFTERTURN_TERMINAL';

export interface TerminalSize {
  cols: number;
  rows: number;
}

export type TerminalFrame =
  /** Written to a freshly reset terminal of this size, `data` gives the scrollback, screen, cursor and modes. */
  | ({ type: 'screen'; data: string } & TerminalSize)
  | { type: 'output'; data: string }
  | ({ type: 'size' } & TerminalSize)
  /** With no code, it was ended from outside. */
  | { type: 'ended'; exitCode?: number }
  | { type: 'heartbeat' };

export type ViewerFrame =
  /** The first one is answered with a `screen`. */
  | ({ type: 'size' } & TerminalSize)
  | { type: 'input'; data: string }
  /** So much more `data` has been drawn. A browser's socket has no other way to push back. */
  | { type: 'drawn'; chars: number };
