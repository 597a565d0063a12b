import type { AgentEvent } from '../protocol/events.ts';
import type { Answer, Failure, HoldKind, Usage } from '../protocol/records.ts';
import type { CheckInput } from './check.ts';
import type { CheckoutInput } from './checkout.ts';
import type { DelegationInput } from './delegation.ts';
import type { ImportStep } from './import.ts';
import type { MergeInput } from './merge.ts';
import type { UnattendedInput } from './meter.ts';
import type { Move } from './move.ts';
import type { PullRequestInput } from './pull-request.ts';
import type { NewMessage } from './queue.ts';
import type { Rewind } from './rewind.ts';
import type { RunRequestInput } from './run-request.ts';
import type { ServingInput } from './serving.ts';
import type { Head, TerminalCheck } from './state.ts';
import type { AgentSwitch } from './switch.ts';
import type { TriggerInput } from './triggers.ts';
import type { WakeInput } from './wake.ts';

export type ThreadInput =
  | { type: 'event'; run: number; event: AgentEvent }
  | { type: 'send'; message: NewMessage }
  | { type: 'sendNow'; id: string; whenBusy: 'steer' | 'interrupt' }
  | { type: 'updateMessage'; id: string; text?: string; index?: number; editing?: boolean }
  | { type: 'withdrawMessage'; id: string }
  | { type: 'restoreMessage'; id: string }
  | { type: 'resumeQueue'; only?: HoldKind }
  | { type: 'stop'; turnId?: string }
  /** With `onlyAgent`, whatever needs no agent goes on: the dev server, schedules, triggers, wakes and the setup command. */
  | { type: 'stopEverything'; onlyAgent?: true }
  | { type: 'stopTask'; id: string }
  | { type: 'answer'; id: string; answer: Answer }
  | { type: 'update'; patch: ThreadPatch }
  | { type: 'switchAgent'; to: AgentSwitch }
  | { type: 'rewind'; rewind: Rewind }
  | CheckoutInput
  | MergeInput
  | PullRequestInput
  | Move
  | DelegationInput
  | WakeInput
  | TriggerInput
  | CheckInput
  | UnattendedInput
  | ServingInput
  | RunRequestInput
  | { type: 'terminalChecked'; check: TerminalCheck; notice?: { id: string; text: string } }
  | { type: 'import'; step: ImportStep }
  | { type: 'questionAnswered'; agent: string; usage: Usage[] }
  | { type: 'warm'; fresh?: true }
  /** A page has begun to show the thread. */
  | { type: 'opened' }
  | { type: 'release'; forRoom?: true }
  | { type: 'tick' }
  /** The runner is gone. With `unsure`, the machine may have lost power, and the last commits with it. */
  | { type: 'runnerLost'; failure: Failure; unsure: boolean };

export type ThreadPatch = Partial<Pick<Head, 'title' | 'pinned' | 'archived' | 'unread' | 'seenSeq' | 'settings'>> & {
  dismissed?: boolean;
};
