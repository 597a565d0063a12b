import type { Command } from 'commander';
import { add } from '../grammar.ts';
import { importedThread } from '../ids.ts';
import { type FollowOptions, follow } from '../live/follow.ts';
import { wholeNumber, withFollowing, withVerbose } from '../options.ts';

export function define(program: Command): void {
  const command = add(program, 'watch [thread]', 'follow a thread live', watch);
  withVerbose(
    withFollowing(command.option('-n, --turns <count>', 'begin this many turns back', wholeNumber(1, 200), 2)),
  );
}

async function watch(name: string | undefined, options: FollowOptions): Promise<void> {
  const { client, threadId } = await importedThread(name);
  await follow(client, threadId, { product: 'transcript', until: options.until ?? 'never' }, options);
}
