import { paint } from '../text/output.ts';

export const STATUS_PAINT = {
  waiting: paint.yellow,
  running: paint.cyan,
  background: paint.magenta,
  idle: paint.dim,
  completed: paint.green,
  failed: paint.red,
  lost: paint.red,
  stopped: paint.yellow,
  cancelled: paint.yellow,
  queued: paint.cyan,
  sent: paint.cyan,
  held: paint.yellow,
  delivered: paint.dim,
  withdrawn: paint.dim,
};
