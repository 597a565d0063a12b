import fs from 'node:fs';
import { runtimeTimeZone } from '../protocol/time-zone.ts';

/** Time as a dependency, so that a simulation can own it. */
export interface Clock {
  now(): number;
  /** Returns a function that cancels. With 0 ms it runs as soon as pending I/O has been read. */
  after(ms: number, action: () => void): () => void;
}

/** A timer stands still while the machine sleeps, so whoever waits for a time of day looks at the clock this often. */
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

/** Whether `work` settled, either way, within `ms`. */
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

/** Intl does not follow a `TZ` that names a file, such as `:/etc/localtime`. */
export function localTimeZone(): string {
  const file = process.env.TZ?.match(/^:?(\/.+)/)?.[1];
  const inFile = file && fs.existsSync(file) && fs.realpathSync(file).match(/zoneinfo\/(?:posix\/|right\/)?(.+)/)?.[1];
  return inFile || runtimeTimeZone();
}
