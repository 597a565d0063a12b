import type { AgentEvent } from '../protocol/events.ts';
import type { FoundSession } from '../protocol/imports.ts';
import { EventIds } from './common/event-ids.ts';
import { agentEvent, foundSession, time } from './common/event-shapes.ts';

/** The user would miss one of these. Any other that makes no sense, such as a token count, is just unknown. */
const SHOWN = /^(turn|message|item|task|request)\./;

/**
 * Gives the events of one agent process their declared types. Adapters copy many fields from frames unread, and
 * behind an agent can be any gateway or model.
 */
export class EventCheck {
  readonly #ids = new EventIds();
  /** An id that needed no repair. Deltas repeat it, so they pass with no work. */
  #soundId?: string;

  /** The event, repaired if need be. One that is past repair becomes `skipped`, or nothing if nobody would miss it. */
  repair(event: AgentEvent): AgentEvent | undefined {
    if (event.type !== 'item.appended' && event.type !== 'task.appended')
      return agentEvent.repair(event, this.#ids) ?? (SHOWN.test(event.type) ? { type: 'skipped' } : undefined);
    if (this.#soundId !== undefined && event.id === this.#soundId && typeof event.text === 'string') return event;
    const repaired = agentEvent.repair(event, this.#ids) as typeof event;
    if (repaired.id === event.id) this.#soundId = event.id;
    return repaired;
  }

  /** For an importer's list. One with no id or no folder cannot be imported. */
  repairSession(session: FoundSession): FoundSession | undefined {
    return foundSession.repair(session, this.#ids);
  }

  /** For the time of a stored record. */
  repairTime(at: number): number | undefined {
    return time.repair(at, this.#ids);
  }

  /** What the adapter calls the task or request with this id. */
  originalId(id: string): string {
    return this.#ids.original(id);
  }
}
