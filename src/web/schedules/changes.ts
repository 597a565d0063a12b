import { Store } from '../ui/store.ts';

/** Counts this page's own changes, since no news comes of those on another machine. */
export const ownChanges = new Store(0);

export async function changing<Result>(call: Promise<Result>): Promise<Result> {
  const result = await call;
  ownChanges.set(ownChanges.getState() + 1);
  return result;
}
