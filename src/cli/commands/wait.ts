import { namedThread, presentState } from '../ids.ts';
import { type FollowOptions, follow, presentSeq } from '../live/follow.ts';
import { report } from '../text/output.ts';

export async function wait(name: string | undefined, options: FollowOptions): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const afterSeq = presentSeq(await presentState({ client, threadId }));
  const plan = { product: 'nothing', until: options.until ?? 'idle', afterSeq } as const;
  const { id, status, lastTurnStatus } = await follow(client, threadId, plan, options);
  report(options, { id, status, lastTurnStatus });
}
