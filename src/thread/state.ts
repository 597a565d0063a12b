import type { NewItem } from '../protocol/events.ts';
import type {
  Checkpoint,
  Item,
  Message,
  Request,
  Settings,
  Task,
  ThreadSummary,
  TurnRecord,
  Usage,
} from '../protocol/records.ts';
import type { WakeReason } from './wake-reason.ts';

type Derived = 'status' | 'continuationDue' | 'heldMessages' | 'lastTurnStatus' | 'parentId';

/** Who handed a thread its work: another thread's agent, or an outside client in that folder. */
export interface Delegation {
  parentId?: string;
  outside?: string;
  depth: number;
  /** Records after this `seq` belong to the work that it was last handed. */
  since?: number;
  /** The agent's newest text in that work. */
  reportId?: string;
  /** The user has written to it since. */
  joined?: true;
  /** The differences in permission that the user was last asked about, and the message that waited for the answer. */
  asked?: { digest: string; messageId: string };
}

/** What a thread had with its earlier agent, kept until a turn begins so that a switch back loses nothing. */
export interface SwitchedFrom extends Pick<Head, 'agent' | 'settings' | 'resolved'> {
  session: Pick<Head, 'sessionId' | 'fork' | 'handOver' | 'context' | 'notices'>;
  /** The session fits only while this is the last turn, so not after a rewind. */
  lastTurnId?: string;
  /** The item that marks the switch. */
  noticeId?: string;
}

/** How far a session has been searched for work that was done in the agent's terminal beside the thread's own. */
export interface TerminalCheck {
  /** The `seq` of the turn from which on there can be more. */
  fromSeq: number;
  /** Some was found, and may still be going on. */
  isWatching?: boolean;
  /** The time of the newest entry that is in a thread of its own. */
  setAsideUpTo?: number;
}

/** What is stored of a thread besides its records. */
export interface Head extends Omit<ThreadSummary, Derived> {
  /** Rises with every change except streaming text. */
  rev: number;
  /** A client that last saw an earlier revision cannot be caught up by changed records, and must load afresh. */
  resetRev: number;
  titled: boolean;
  sessionId?: string;
  /** The conversation so far, for an agent whose session does not have it. Kept until a message has carried it. */
  handOver?: string;
  /** When its session was last imported, or 0 while an import has not come through. */
  importedAt?: number;
  terminalCheck?: TerminalCheck;
  /** Where the next session branches off, in place of the hand-over. */
  fork?: Checkpoint;
  switchedFrom?: SwitchedFrom;
  /** The agent's process, from its start command until its exit. */
  run?: {
    id: number;
    closing?: 'release' | 'stop';
    forked?: true;
    /** The hand-over that the open turn was given, until the model has said or done something. */
    unanswered?: string;
  };
  /** A Stop or an interrupting message that the agent has yet to comply with. Nothing is released meanwhile. */
  stop?: { holds: boolean; at: number; turnId?: string };
  dueAt?: number;
  /** Set while the user has yet to hear that the work is done: from then on, as soon as the thread is idle. */
  doneAt?: number;
  delegation?: Delegation;
  /** What the agent will be woken for once it is free. */
  pendingWakes?: WakeReason[];
  /** The wake that was sent to the agent, until its turn has ended. */
  wake?: { id: string; reasons: WakeReason[]; taken?: boolean; stopped?: boolean };
  /** Wakes in a row that the agent did not take up. */
  missedWakes?: number;
  /** Tokens that the agent has reported and no turn's end has summed yet, by model. */
  unsummed?: { agent: string; parts: Usage[] };
  lastTurn?: Pick<TurnRecord, 'id' | 'status'>;
  /** Notices that came with no turn open. */
  notices: NewItem[];
}

/** A thread's head and its open records. Its size does not follow the thread's length. */
export interface ThreadState {
  head: Head;
  turn?: TurnRecord;
  items: Item[];
  tasks: Task[];
  requests: Request[];
  /** In position order. */
  queue: Message[];
  /** When the agent last reported anything. Not stored: it changes with every delta. */
  heardAt: number;
}

/** A position ahead of the whole queue. */
export function frontOf({ queue }: ThreadState): number {
  return (queue[0]?.position ?? 1) - 1;
}

export interface NewThread {
  id: string;
  agent: string;
  cwd: string;
  title?: string;
  worktree?: ThreadSummary['worktree'];
  settings: Settings;
}

export function newThread({ title, ...given }: NewThread, now: number): ThreadState {
  const head: Head = {
    ...given,
    title: title ?? 'New thread',
    titled: title !== undefined,
    resolved: {},
    pinned: false,
    archived: false,
    unread: false,
    createdAt: now,
    updatedAt: now,
    rev: 1,
    resetRev: 0,
    notices: [],
  };
  return { head, items: [], tasks: [], requests: [], queue: [], heardAt: now };
}
