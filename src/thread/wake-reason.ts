// Why the host starts a turn.

/** A feature's request to wake the agent. */
export interface Wake {
  /** A thread takes each id once, however often it is asked. */
  id: string;
  /** Shown to the user on the turn, such as "`npm test` failed". The agent does not get it. */
  cause: string;
  /** What the agent is asked to do, in the words of Afterturn or the user. */
  text: string;
  /** Text that others wrote, such as a log or a review comment. `source` says whose it is. */
  quotes?: { source: string; text: string }[];
  /** The task that the turn links to. */
  taskId?: string;
}

/** A delegated thread has ended. Its report is read from its task, which has the same id. */
export interface DelegatedWake {
  id: string;
  delegated: true;
}

/** With `mayRepeat`, a process died after it was sent, so the agent may have read it already. */
export type WakeReason = (Wake | DelegatedWake) & { mayRepeat?: true };

export const isDelegated = (reason: WakeReason): reason is DelegatedWake => 'delegated' in reason;
