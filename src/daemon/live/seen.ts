import { startsWhenOpened } from '../../thread/release.ts';
import type { Agents } from '../agents/agents.ts';
import type { Core } from '../core/feature.ts';

/** A page shows the thread. That keeps its agent, and brings back a released one if the page has only now shown it. */
export function noteSeen(
  parts: Pick<Core, 'engine' | 'gate'> & { agents: Agents },
  threadId: string,
  isOpening: boolean,
): void {
  const { engine, gate, agents } = parts;
  engine.noteSeen(threadId);
  const head = isOpening ? engine.find(threadId)?.head : undefined;
  if (!head || !startsWhenOpened(head) || !agents.find(head.agent)?.adapter.startsWithoutTrace?.(head.cwd)) return;
  // Any error, such as missing trust, comes again when the user types.
  gate.submit(threadId, { type: 'opened' }).catch(() => {});
}
