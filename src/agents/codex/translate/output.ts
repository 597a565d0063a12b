// The translator's two outputs: events for the thread, and actions for the connection to carry out.
import { createHash } from 'node:crypto';
import type { Failure, ItemOf } from '../../../protocol/records.ts';
import type { AgentContext } from '../../adapter.ts';
import { notice } from '../../common/notice.ts';

export interface TurnOver {
  type: 'turnOver';
  turnId: string;
  shown: boolean;
  failure?: Failure;
  warning?: string;
}

export type Action =
  /** Try again to send the waiting messages. */
  | { type: 'advance' }
  | TurnOver
  | { type: 'echoed'; clientId: string }
  | { type: 'interrupt'; threadId: string; turnId: string }
  | { type: 'pauseGoal' }
  /** Read a review's tokens from its file, because Codex does not report them. */
  | { type: 'reviewed'; turnId: string }
  | { type: 'wake'; text: string }
  /** `selectToEnd` gets the item ids of the thread's running commands, and returns the ones to end. */
  | { type: 'terminals'; threadId: string; selectToEnd(alive: Set<string>): string[] };

interface Host extends Pick<AgentContext, 'cwd' | 'emit' | 'log' | 'saveAttachment'> {
  perform(action: Action): void;
  /** This is different for each process of the thread, which makes the generated ids unique. */
  runId: string;
}

export class Output {
  readonly to: Host;
  #count = 0;

  constructor(host: Host) {
    this.to = host;
  }

  freshId(): string {
    return idOf(`${this.to.runId}/${++this.#count}`);
  }

  notice(level: ItemOf<'notice'>['level'], text: string, taskId?: string): void {
    this.to.emit(notice(this.freshId(), level, text, taskId));
  }
}

/** Codex's ids are hashed because they all start alike, and users pick a task or request by the start of its id. */
export function idOf(nativeKey: string): string {
  return createHash('sha256').update(nativeKey).digest('hex').slice(0, 20);
}
