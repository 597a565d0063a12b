// Decides whether a user's input may go ahead, and what must happen before it does.
import { isConsent } from './consent.ts';
import type { Draft } from './draft.ts';
import type { ThreadInput } from './input.ts';

export interface Prerequisites {
  /** The input changes the conversation or the queue, so it is refused while an import writes to the thread. */
  notDuringImport?: true;
  /** The input builds on the conversation, so turns that ran in the agent's own terminal are imported first. */
  importFirst?: true;
  /** The input lets the agent write files, so a snapshot first records them as the user left them. */
  snapshotFirst?: true;
  /** The input restores an archived thread, so a worktree that was removed comes back first. */
  worktreeFirst?: true;
  /** The input can start the agent, so the folder must exist and be trusted. */
  startsAgent?: true;
}

const EDITS = { notDuringImport: true } as const;
const BUILDS_ON_CONVERSATION = { ...EDITS, importFirst: true } as const;
/** Nobody is there to get an error, so the rules check the folder when they send the wake, and notify the user. */
const WAKES = { ...BUILDS_ON_CONVERSATION, snapshotFirst: true } as const;
const STARTS_TURN = { ...BUILDS_ON_CONVERSATION, worktreeFirst: true, snapshotFirst: true, startsAgent: true } as const;

/** Every input that goes through the daemon's gate. Each also waits for the thread's earlier inputs. */
export const PREREQUISITES = {
  send: STARTS_TURN,
  sendNow: STARTS_TURN,
  restoreMessage: STARTS_TURN,
  resumeQueue: STARTS_TURN,
  delegated: STARTS_TURN,
  wake: WAKES,
  sendWakes: WAKES,
  cancelWake: {},
  goOn: WAKES,
  setLimits: WAKES,
  addTrigger: EDITS,
  triggerEnded: WAKES,
  checkEnded: WAKES,
  warm: { ...EDITS, startsAgent: true },
  opened: { ...BUILDS_ON_CONVERSATION, startsAgent: true },
  switchAgent: { ...BUILDS_ON_CONVERSATION, startsAgent: true },
  rewind: BUILDS_ON_CONVERSATION,
  answer: { snapshotFirst: true },
  updateMessage: EDITS,
  withdrawMessage: EDITS,
  moved: {},
  update: {},
  stop: {},
  stopEverything: {},
  stopTask: {},
  markTask: {},
} satisfies { [Type in ThreadInput['type']]?: Prerequisites };

export type GatedInput = Extract<ThreadInput, { type: keyof typeof PREREQUISITES }>;

/** Throws if the input could start an agent in a folder that is missing or not trusted. */
export function requireStartable(draft: Draft, input: ThreadInput): void {
  if (!canStartAgent(draft, input)) return;
  const error = draft.world.startBlocker?.(input.type === 'switchAgent' ? input.to.agent : draft.head.agent);
  // An agent that is already working can still get messages after its folder is gone.
  if (error && !(error.code === 'folder_missing' && draft.state.turn)) throw error;
}

function canStartAgent(draft: Draft, input: ThreadInput): boolean {
  // A repeated message changes nothing, so it gets the same answer as the first time.
  if ((input.type === 'send' || input.type === 'delegated') && draft.find('message', input.message.id)) return false;
  if (input.type === 'answer')
    return (
      isConsent(input.id) && input.answer.decision !== 'deny' && draft.find('request', input.id)?.status === 'open'
    );
  return (PREREQUISITES as Record<string, Prerequisites>)[input.type]?.startsAgent ?? false;
}
