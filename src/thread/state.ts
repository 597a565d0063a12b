import type { Keep, NewItem } from '../protocol/events.ts';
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
import type { Meter } from './meter.ts';
import type { WakeReason } from './wake-reason.ts';

type Derived =
  'status' | 'continuationDue' | 'agentAtRest' | 'hostsServer' | 'heldMessages' | 'lastTurnStatus' | 'parentId';

/** Who delegated work to this thread: the agent of `parentId`, or an MCP client that runs in the folder `outside`. */
export interface Delegation {
  parentId?: string;
  outside?: string;
  depth: number;
  /** Records after this `seq` belong to the work that was delegated last. */
  since?: number;
  /** The id of the agent's latest text item in that work, which becomes its report. */
  reportId?: string;
  /** The user has written to this thread since that work was delegated. */
  joined?: true;
  /** The differences in permission that the user was last asked about, and the message that waited for the answer. */
  asked?: { digest: string; messageId: string };
}

/** What a thread had with its earlier agent, kept until a turn begins so that a switch back loses nothing. */
export interface SwitchedFrom extends Pick<Head, 'agent' | 'settings' | 'resolved'> {
  session: Pick<Head, 'sessionId' | 'fork' | 'handOver' | 'context' | 'notices'>;
  /** The earlier session can be resumed only while this is still the last turn. A rewind changes that. */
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

/** What the check loop remembers, and clients do not need. */
export interface CheckNotes {
  /** Identifies the run of the command that is under way. */
  runId?: number;
  /** The turn that the last wake followed. If it is still the newest, that wake never reached the agent. */
  answeredTurnId?: string;
  /** The fingerprint of the previous round's result. */
  fingerprint?: string;
  /** The agent has called a tool in this round. */
  usedTools?: true;
  /** How often the agent was woken in this round because its turn was cut off. */
  restarts?: number;
}

/** What is stored of a thread besides its records. */
export interface Head extends Omit<ThreadSummary, Derived> {
  /** The revision. It increases with every change except streamed text. */
  rev: number;
  /**
   * A client that last saw a revision before this one cannot resync from the changed records, and must reload the
   * thread.
   */
  resetRev: number;
  titled: boolean;
  sessionId?: string;
  /** The conversation so far, for an agent whose session does not have it. Kept until a message has carried it. */
  handOver?: string;
  /** When the session was last imported, or 0 while an import is unfinished. */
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
    keep?: Keep;
    /** What the owner marks of its processes have in place of the thread's id. */
    mark?: string;
    /** The user began a message after the turn with this id, so the process is not released early. */
    warmedAfter?: string;
    /** The hand-over that the open turn was given, until the model has said or done something. */
    unanswered?: string;
  };
  /** The agent was released for being idle, so it is started again when the user opens the thread. */
  startsWhenOpened?: true;
  /** Set from a Stop or an interrupting message until the agent has obeyed it. No message is sent meanwhile. */
  stop?: { holds: boolean; at: number; turnId?: string };
  dueAt?: number;
  /** Set while a "done" alert is pending. It is raised once this time has come and the thread is idle. */
  doneAt?: number;
  /** The user has been told that the agent replied in this turn while tasks still run. */
  repliedTurnId?: string;
  /** The user has let the agent start the dev server with this command without asking again. */
  runAllowed?: { command: string; permission: string };
  delegation?: Delegation;
  checkNotes?: CheckNotes;
  meter?: Meter;
  /** What the agent will be woken for once it is free. */
  pendingWakes?: WakeReason[];
  /** The agent was ended for a rewind or a switch, which a wake must not get ahead of. */
  wakesHeld?: true;
  /** The wake that was sent to the agent, until its turn has ended. */
  wake?: { id: string; reasons: WakeReason[]; taken?: boolean; stopped?: boolean };
  /** Wakes in a row that the agent did not take up. */
  missedWakes?: number;
  /** Tokens that the agent has reported and no turn's end has summed yet, by model. */
  unsummed?: { agent: string; parts: Usage[] };
  /** The part of `costUsd` for side questions and drafts. */
  questionsUsd?: number;
  lastTurn?: Pick<TurnRecord, 'id' | 'status'>;
  /** The item that `lastReply` is the end of. */
  reply?: Pick<Item, 'id' | 'seq'>;
  /** Notices that came with no turn open. */
  notices: NewItem[];
}

/** A thread's head and its open records. Its size does not grow with the length of the thread. */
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
  /** When a task last showed progress. It is not stored either. */
  taskHeardAt?: number;
}

/** Returns a position ahead of every message in the queue. */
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
