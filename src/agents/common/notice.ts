import type { AgentEvent } from '../../protocol/events.ts';
import type { ItemOf } from '../../protocol/records.ts';

export function notice(id: string, level: ItemOf<'notice'>['level'], text: string, taskId?: string): AgentEvent {
  return { type: 'item.added', item: { id, kind: 'notice', status: 'completed', level, text, taskId } };
}

export function contextLost(id: string, label: string): AgentEvent {
  return notice(
    id,
    'warning',
    `${label} could not resume its earlier session, so it goes on without what was said above.`,
  );
}
