// The simulation has runners that hang. Its clock cannot jump, as a sleeping machine's does.
import { expect, test, vi } from 'vitest';
import { RunnerHeartbeat } from '../../src/daemon/runner/heartbeat.ts';

test('a night of sleep is one missed ping, and a runner is given up only after six', () => {
  let now = 0;
  let beat = () => {};
  const clock = {
    now: () => now,
    after(_, action) {
      beat = action;
      return () => {};
    },
  };
  const [ping, hung] = [vi.fn(), vi.fn()];
  const heartbeat = new RunnerHeartbeat(clock, ping, hung);
  heartbeat.start();
  now += 8 * 3_600_000;
  beat();
  heartbeat.heard();
  for (let count = 0; count < 6; count++) beat();
  expect([ping.mock.calls.length, hung.mock.calls.length]).toEqual([7, 0]);
  beat();
  expect(hung).toHaveBeenCalledOnce();
});
