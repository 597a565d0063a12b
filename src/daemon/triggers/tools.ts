// The tools with which an agent adds, lists and stops the triggers of its own thread.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Task } from '../../protocol/records.ts';
import type { ToolInputs } from '../../protocol/tools.ts';
import { waitingTriggers } from '../../thread/status.ts';
import { createTrigger, type TriggerParts } from './create.ts';

export interface ToolCaller {
  /** Absent for a program outside Afterturn. */
  threadId?: string;
  callId: string;
  /** Throws if the agent has been stopped. */
  mayRunAnything(): boolean;
}

export function triggerTools(parts: TriggerParts, caller: ToolCaller) {
  const { engine, gate, clock } = parts;
  function ownThreadId(): string {
    if (caller.threadId) return caller.threadId;
    throw new AfterturnError('unsupported', 'Only an agent that runs in a thread of Afterturn can be woken.');
  }
  const own = () => waitingTriggers(engine.state(ownThreadId())).filter(({ trigger }) => trigger.byAgent);
  const inSeconds = (seconds?: number) => (seconds === undefined ? undefined : clock.now() + seconds * 1000);

  return {
    async add_trigger(input: ToolInputs['add_trigger']) {
      const request = {
        threadId: ownThreadId(),
        id: caller.callId,
        text: input.note,
        until: input.command,
        everyMs: input.everySeconds && input.everySeconds * 1000,
        file: input.file,
        at: inSeconds(input.afterSeconds),
        afterThreadId: input.threadId,
        url: input.url || undefined,
        expiresAt: inSeconds(input.giveUpAfterSeconds),
      };
      const task = await createTrigger(parts, request, caller);
      const asks = task.trigger?.on === 'command' && task.trigger.needsApproval;
      const lead = asks ? 'The user is asked to allow the command. If they do, you' : 'You';
      return { ...described(task), next: `${lead} are woken once when it happens. Carry on, or end your turn.` };
    },

    list_triggers: () => ({ triggers: own().map(described) }),

    async stop_trigger({ triggerId }: ToolInputs['stop_trigger']) {
      // The user's triggers and check are not the agent's to stop.
      if (!own().some(({ id }) => id === triggerId))
        throw new AfterturnError('not_found', `No trigger ${triggerId} of yours is waiting. list_triggers lists them.`);
      await gate.submit(ownThreadId(), { type: 'stopTask', id: triggerId });
      return { triggerId, status: 'stopped' };
    },
  };
}

function described({ id, title, progress, trigger }: Task) {
  const url = trigger?.on === 'url' ? trigger.url : undefined;
  return { triggerId: id, title, progress, url, endsAt: trigger && new Date(trigger.expiresAt).toJSON() };
}
