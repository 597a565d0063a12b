import type { Command } from 'commander';
import { daemon } from '../daemon.ts';
import { add } from '../grammar.ts';
import { type FollowOptions, follow } from '../live/follow.ts';
import { withVerbose } from '../options.ts';
import { shortId } from '../text/format.ts';
import { note, paint } from '../text/output.ts';
import { merge } from './merge.ts';
import { preview } from './preview.ts';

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
  const { id, worktree } = await client.call('startDemo');
  const name = shortId(id);
  await follow(client, id, { product: 'transcript', until: 'idle', afterSeq: -1 }, options);
  if (options.json) return;

  say('', paint.bold(`$ afterturn preview ${name}`));
  await preview(id, {});
  // Without git, the demo runs in the sample's own folder and has no branch.
  if (worktree) {
    say('', paint.bold(`$ afterturn merge ${name}`));
    await merge([id], {});
  }
  say(
    '',
    'That was the scripted demo. Its app is still served at the address above. From here:',
    `  afterturn open ${name}     ${paint.dim('the same thread in the browser')}`,
    `  afterturn archive ${name}  ${paint.dim('ends its dev server and removes its worktree')}`,
    `  afterturn run "…"           ${paint.dim('real work, in the current folder')}`,
  );
}
