// Helpers for writing a play, which is a list of steps. A step is one model reply.

/** Pauses a reply at the point where the gate is placed, until the test opens the gate. */
export interface Gate {
  /** Resolves when a reply has reached the gate and everything before the gate has been written. */
  reached: Promise<void>;
  open(): void;
  pass(): Promise<void>;
}

export type Hold = Gate | { pauseMs: number };

/** A function is called when its turn to be written comes. A list or other iterable is written piece by piece. */
export type Piece = string | (() => string) | Hold | Iterable<Piece> | AsyncIterable<Piece>;

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

export interface Step {
  /** Delays the whole response, including its headers. */
  before?: Hold;
  reasoning?: Piece;
  text?: Piece;
  tools?: ToolCall[];
  /** Extra response headers, such as those that report a plan's limits. */
  headers?: Record<string, string>;
  /** Cuts the connection after the text. */
  drop?: boolean;
  error?: { status: number; message: string; type?: string; headers?: Record<string, string> };
}

export function gate(): Gate {
  let arrive = () => {};
  let open = () => {};
  const reached = new Promise<void>((resolve) => {
    arrive = resolve;
  });
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return {
    reached,
    open,
    pass() {
      arrive();
      return opened;
    },
  };
}

export const pause = (pauseMs: number): Hold => ({ pauseMs });

/** Adds a pause after each chunk. */
export const paced = (chunks: readonly Piece[], gapMs: number): Piece[] =>
  chunks.flatMap((chunk) => [chunk, pause(gapMs)]);

/** `numbered('A', 2)` is `['A-1 ', 'A-2 ']`. */
export const numbered = (label: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `${label}-${at + 1} `);

/** Each piece is one chunk: `say('one ', held, 'two')` waits at the gate `held` after its first word. */
export const say = (...text: Piece[]): Step => ({ text });
export const think = (...reasoning: Piece[]): Step => ({ reasoning });
export const use = (...tools: ToolCall[]): Step => ({ tools });
/** Combines several parts into one reply: `reply(say('Looking.'), use(shell('ls')))`. */
export const reply = (...parts: Step[]): Step => Object.assign({}, ...parts);
/** Delays a reply before its first token. */
export const after = (before: Hold, step: Step): Step => ({ ...step, before });
export const dropped = (...text: Piece[]): Step => ({ text, drop: true });
export const fail = (status: number, message = `scripted ${status}`, headers?: Record<string, string>): Step => ({
  error: { status, message, headers },
});

export const tool = (name: string, input: Record<string, unknown> = {}): ToolCall => ({ name, input });

// The next three helpers call Claude's tools.

export const shell = (command: string, description = command): ToolCall => tool('Bash', { command, description });

export const backgroundShell = (command: string, description = command): ToolCall =>
  tool('Bash', { command, description, run_in_background: true });

/** Starts a subagent that runs the named play, in the background unless `input` says otherwise. */
export const subagent = (play: string, input: Record<string, unknown> = {}): ToolCall =>
  tool('Agent', {
    description: `${play} agent`,
    prompt: `##${play}`,
    subagent_type: 'general-purpose',
    run_in_background: true,
    ...input,
  });
