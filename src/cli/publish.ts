// What the commands that commit, push and open pull requests share.
import { type Command, Option } from 'commander';
import type { Input } from '../protocol/inputs.ts';
import { namedThread } from './ids.ts';
import { oneLine } from './text/clean.ts';
import { counted, dotted } from './text/format.ts';
import { note, paint, report } from './text/output.ts';
import { type TrustOptions, withTrust } from './trust.ts';

type PublishCall = 'commit' | 'push' | 'createPullRequest' | 'keepGreen';

export const withTrustFlag = (command: Command) =>
  command.option('--trust', "trust the repository's hooks and config without asking");

export const withPreview = (command: Command) =>
  withTrustFlag(command)
    .addOption(
      new Option('--preview', 'only show what would be included, and print an id for --expect').conflicts('expect'),
    )
    .option('--expect <id>', 'do nothing if anything changed since the preview with this id');

export async function publish<Name extends PublishCall>(
  name: string | undefined,
  options: TrustOptions,
  call: Name,
  input: Input<Name>,
) {
  const { client, threadId, summary } = await namedThread(name);
  return withTrust(client, summary, options, () => client.call(call, Object.assign({ threadId }, input) as never));
}

export interface PublishOptions extends TrustOptions {
  preview?: boolean;
  /** The id that `--preview` printed. */
  expect?: string;
}

const ID_CHARS = 12;

export const expectHint = (previewId: string) =>
  note(
    paint.dim(`To do exactly this or nothing, give --expect ${previewId.slice(0, ID_CHARS)} in place of --preview.`),
  );

export async function previewPush(name: string | undefined, options: PublishOptions): Promise<void> {
  const { client, summary } = await namedThread(name);
  const state = await client.call('getRepository', { cwd: summary.cwd, machine: summary.machine });
  const { branch = 'no branch', remote = 'no remote', url, unpushed, commits, previewId } = state;
  const heading = oneLine(dotted(`${counted(unpushed, 'commit')} of ${branch} to ${remote}`, url));
  report(options, state, heading, ...commits.map(({ id, subject }) => oneLine(`${id.slice(0, 10)} ${subject}`)));
  if (!options.json) expectHint(previewId);
}
