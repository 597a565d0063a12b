// The words that a play is written in. A step is one model reply.

/** Holds a reply at the place where it stands, until the test opens it. */
export interface Gate {
  /** Settles when a reply has arrived at the gate, with everything before it written. */
  reached: Promise<void>;
  open(): void;
  pass(): Promise<void>;
}

export type Hold = Gate | { pauseMs: number };

/** A function is called at the moment of writing. A list, or any other iterable, is read piece by piece. */
export type Piece = string | (() => string) | Hold | Iterable<Piece> | AsyncIterable<Piece>;

export interface ToolCall {
  name: string;
  input: Record<string, unknown>;
}

export interface Step {
  /** Holds back the whole response, headers included. */
  before?: Hold;
  reasoning?: Piece;
  text?: Piece;
  tools?: ToolCall[];
  /** Of the response, such as those that report a plan's limits. */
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

/** The chunks, with a pause after each. */
export const paced = (chunks: readonly Piece[], gapMs: number): Piece[] =>
  chunks.flatMap((chunk) => [chunk, pause(gapMs)]);

/** `numbered('A', 2)` is `['A-1 ', 'A-2 ']`. */
export const numbered = (label: string, count: number): string[] =>
  Array.from({ length: count }, (_, at) => `${label}-${at + 1} `);

/** One chunk for each piece: `say('one ', held, 'two')` waits at the gate `held` after its first word. */
export const say = (...text: Piece[]): Step => ({ text });
export const think = (...reasoning: Piece[]): Step => ({ reasoning });
export const use = (...tools: ToolCall[]): Step => ({ tools });
/** Several parts as one reply: `reply(say('Looking.'), use(shell('ls')))`. */
export const reply = (...parts: Step[]): Step => Object.assign({}, ...parts);
/** Holds a reply before its first token. */
export const after = (before: Hold, step: Step): Step => ({ ...step, before });
export const dropped = (...text: Piece[]): Step => ({ text, drop: true });
export const fail = (status: number, message = `scripted ${status}`, headers?: Record<string, string>): Step => ({
  error: { status, message, headers },
});

export const tool = (name: string, input: Record<string, unknown> = {}): ToolCall => ({ name, input });

// These three call Claude's tools.

export const shell = (command: string, description = command): ToolCall => tool('Bash', { command, description });

export const backgroundShell = (command: string, description = command): ToolCall =>
  tool('Bash', { command, description, run_in_background: true });

/** A subagent that runs the play of that name, in the background unless `input` says otherwise. */
export const subagent = (play: string, input: Record<string, unknown> = {}): ToolCall =>
  tool('Agent', {
    description: `${play} agent`,
    prompt: `##${play}`,
    subagent_type: 'general-purpose',
    run_in_background: true,
    ...input,
  });
