import fs from 'node:fs';
import { runtimeTimeZone } from '../protocol/time-zone.ts';

/** Time is passed in as a dependency, so that the simulation can control it. */
export interface Clock {
  now(): number;
  /** Schedules `action`, and returns a function that cancels it. With 0 ms, it runs after pending I/O is read. */
  after(ms: number, action: () => void): () => void;
}

/** Timers stop while the machine sleeps, so code that waits for a time of day must check the clock this often. */
export const MAX_TIMER_MS = 15_000;

export const systemClock: Clock = {
  now: Date.now,
  after(ms, action) {
    if (ms <= 0) {
      const immediate = setImmediate(action);
      return () => clearImmediate(immediate);
    }
    const timer = setTimeout(action, ms);
    return () => clearTimeout(timer);
  },
};

/** Resolves with whether `work` was fulfilled or rejected within `ms`. */
export function settlesWithin(clock: Clock, ms: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = clock.after(ms, () => resolve(false));
    const settled = () => {
      cancel();
      resolve(true);
    };
    work.then(settled, settled);
  });
}

/** Also handles a `TZ` that names a file, such as `:/etc/localtime`, which Intl ignores. */
export function localTimeZone(): string {
  const file = process.env.TZ?.match(/^:?(\/.+)/)?.[1];
  const inFile = file && fs.existsSync(file) && fs.realpathSync(file).match(/zoneinfo\/(?:posix\/|right\/)?(.+)/)?.[1];
  return inFile || runtimeTimeZone();
}
