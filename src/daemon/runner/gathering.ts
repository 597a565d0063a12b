import type { NumberedEvent, RunnerFrame } from '../../protocol/link.ts';
import type { WireListener } from '../../system/wire.ts';
import type { FrameOf } from './connection.ts';

const isDelta = ({ event }: NumberedEvent) => event.type === 'item.appended' || event.type === 'task.appended';

/**
 * Joins the deltas of one read into one frame, and waits for nothing. What piled up while the daemon was busy then costs
 * one write to each follower of a thread, so the further behind the daemon is, the faster it catches up.
 */
export function gathering(on: WireListener<RunnerFrame>): WireListener<RunnerFrame> {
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
