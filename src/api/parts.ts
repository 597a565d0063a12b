import type { Access } from '../daemon/access/access.ts';
import type { CallLog } from '../daemon/access/call-log.ts';
import type { Agents } from '../daemon/agents/agents.ts';
import type { Calls, Core, Feature } from '../daemon/core/feature.ts';
import type { Machines } from '../daemon/machines/machines.ts';
import type { Notifier } from '../daemon/notifications/notifier.ts';
import type { Previews } from '../daemon/preview/previews.ts';
import type { Terminals } from '../daemon/terminals/terminals.ts';

/** What the HTTP and WebSocket servers use of the daemon. */
export interface Parts extends Pick<Core, 'paths' | 'log' | 'store' | 'feed' | 'reader' | 'engine' | 'gate'> {
  agents: Agents;
  calls: Calls;
  callsAcrossMachines: NonNullable<Feature['callsAcrossMachines']>;
  access: Access;
  callLog: CallLog;
  machines: Machines;
  notifier: Notifier;
  terminals: Terminals;
  previews(): Promise<Previews>;
}
