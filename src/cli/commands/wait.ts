import type { Command } from 'commander';
import { add } from '../grammar.ts';
import { currentState, namedThread } from '../ids.ts';
import { currentSeq, type FollowOptions, follow } from '../live/follow.ts';
import { withFollowing } from '../options.ts';
import { report } from '../text/output.ts';

export function define(program: Command): void {
  withFollowing(add(program, 'wait [thread]', 'wait until a thread is really done', wait));
}

async function wait(name: string | undefined, options: FollowOptions): Promise<void> {
  const { client, threadId } = await namedThread(name);
  const afterSeq = currentSeq(await currentState({ client, threadId }));
  const plan = { product: 'nothing', until: options.until ?? 'idle', afterSeq } as const;
  const { id, status, lastTurnStatus } = await follow(client, threadId, plan, options);
  report(options, { id, status, lastTurnStatus });
}
