import type { AgentEvent } from '../protocol/events.ts';
import type { FoundSession } from '../protocol/imports.ts';
import { EventIds } from './common/event-ids.ts';
import { agentEvent, foundSession, time } from './common/event-shapes.ts';

/** The user would notice if one of these events were lost. Others, such as token counts, can be dropped silently. */
const VISIBLE_EVENTS = /^(turn|message|item|task|request)\./;

/**
 * Repairs the events of one agent process so that they match their declared types. Adapters copy many fields from
 * frames without checking them, and an agent can be backed by any gateway or model.
 */
export class EventCheck {
  readonly #ids = new EventIds();
  /** The last id that needed no repair. Deltas repeat the same id, so they can skip the check. */
  #lastValidId?: string;

  /** Returns the repaired event. If repair fails, a visible event becomes `skipped` and any other is dropped. */
  repair(event: AgentEvent): AgentEvent | undefined {
    if (event.type !== 'item.appended' && event.type !== 'task.appended')
      return agentEvent.repair(event, this.#ids) ?? (VISIBLE_EVENTS.test(event.type) ? { type: 'skipped' } : undefined);
    if (this.#lastValidId !== undefined && event.id === this.#lastValidId && typeof event.text === 'string')
      return event;
    const repaired = agentEvent.repair(event, this.#ids) as typeof event;
    if (repaired.id === event.id) this.#lastValidId = event.id;
    return repaired;
  }

  /** Repairs a session that an importer has listed. A session without an id or a folder is dropped. */
  repairSession(session: FoundSession): FoundSession | undefined {
    return foundSession.repair(session, this.#ids);
  }

  repairTime(at: number): number | undefined {
    return time.repair(at, this.#ids);
  }

  /** Returns the adapter's own id for the task or request that has this id. */
  originalId(id: string): string {
    return this.#ids.original(id);
  }
}
