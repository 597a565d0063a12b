// Follows Claude's `/goal`. The SDK declares an `active_goal` frame, but the pinned version does not send it to a local
// host, so the goal is read from the command's output and from the feedback of the hook that judges it.
import type { Goal } from '../../../protocol/triggers.ts';
import type { AssistantFrame, FrameOf, Host, ResultFrame } from './signals.ts';

export class GoalTracker {
  readonly #host: Host;
  #goal?: Goal;

  constructor(host: Host) {
    this.#host = host;
  }

  commandRan({ local_command_run: run, message }: AssistantFrame): void {
    if (run?.command !== 'goal') return;
    const output = textOf(message.content);
    if (output.startsWith('Goal set')) this.#set({ objective: run.args, state: 'working', round: 1 });
    else if (/^(Goal cleared|No goal set)/.test(output)) this.#set(undefined);
  }

  judged(frame: FrameOf<'user'> & { goal_not_met?: boolean }): void {
    const feedback = frame.goal_not_met && /\[(.*?)\]: (.*)/s.exec(textOf(frame.message.content));
    if (!feedback) return;
    // A resumed session keeps its goal, which this process learns of only here.
    const { objective = feedback[1] ?? '', round = 1 } = this.#goal ?? {};
    this.#set({ objective, state: 'working', round: round + 1, lastResult: feedback[2] });
  }

  /** Claude lets a turn end once the goal is met or given up, and does not say which. It judges none while tasks run. */
  turnEnded(frame: ResultFrame, hasTasks: boolean): void {
    if (!this.#goal || frame.local_command) return;
    if (frame.terminal_reason !== 'completed' || frame.is_error) this.#set({ ...this.#goal, state: 'paused' });
    else if (!hasTasks) this.#set(undefined);
  }

  #set(goal?: Goal): void {
    this.#goal = goal;
    this.#host.emit({ type: 'goal', goal });
  }
}

function textOf(content: string | { type: string; text?: string }[]): string {
  return typeof content === 'string' ? content : content.map(({ text = '' }) => text).join('');
}
