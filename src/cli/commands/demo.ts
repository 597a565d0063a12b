import type { Command } from 'commander';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { type FollowOptions, follow } from '../live/follow.ts';
import { withVerbose } from '../options.ts';
import { shortId } from '../text/format.ts';
import { note, paint } from '../text/output.ts';

export function define(program: Command): void {
  withVerbose(add(program, 'demo', 'watch a scripted demo; needs no account', demo));
}

async function demo(options: FollowOptions): Promise<void> {
  const say = (...lines: string[]) => options.json || note(...lines);
  say(
    `${paint.inverse(paint.yellow(' Scripted demo '))} The agent and its tools are real, and run in a sample repository.`,
    "The model's replies come from a script, so it needs no account and costs nothing.",
    '',
  );
  const client = await daemon();
  const { id } = await client.call('startDemo');
  await follow(client, id, { product: 'transcript', until: 'idle', afterSeq: -1 }, options);
  say(
    '',
    'That was the scripted demo. From here:',
    `  afterturn open ${shortId(id)}   ${paint.dim('the same thread in the browser')}`,
    `  afterturn tasks ${shortId(id)}  ${paint.dim('what ran in the background')}`,
    `  afterturn run "…"         ${paint.dim('real work, in the current folder')}`,
  );
}
