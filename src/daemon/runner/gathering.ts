import type { NumberedEvent, RunnerFrame } from '../../protocol/link.ts';
import type { WireListener } from '../../system/wire.ts';
import type { FrameOf } from './connection.ts';

const isDelta = ({ event }: NumberedEvent) => event.type === 'item.appended' || event.type === 'task.appended';

/**
 * Merges the deltas from one socket read into one frame, without waiting for more. Deltas that piled up while the daemon
 * was busy then cost only one write to each client, so a daemon that is further behind works faster.
 */
export function mergingDeltas(on: WireListener<RunnerFrame>): WireListener<RunnerFrame> {
  let gathered: FrameOf<'events'>[] = [];
  function pass(): void {
    const frames = gathered;
    const last = frames.at(-1);
    gathered = [];
    if (last) on.frame({ ...last, events: frames.flatMap(({ events }) => events) });
  }
  return {
    frame(frame) {
      if (frame.type !== 'events' || !frame.events.every(isDelta)) {
        pass();
        on.frame(frame);
      } else if (gathered.push(frame) === 1) queueMicrotask(pass);
    },
    closed() {
      pass();
      on.closed();
    },
  };
}
