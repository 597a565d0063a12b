// `commit`, `push` and `pr`.
import { AfterturnError } from '../../protocol/errors.ts';
import type { Check } from '../../protocol/git.ts';
import type { Input } from '../../protocol/inputs.ts';
import type { Output } from '../../protocol/outputs.ts';
import type { CallName } from '../../protocol/routes.ts';
import { namedThread } from '../ids.ts';
import { oneLine } from '../text/clean.ts';
import { dotted } from '../text/format.ts';
import { paint, report } from '../text/output.ts';
import { table } from '../text/table.ts';
import { type TrustOptions, withTrust } from '../trust.ts';

type ShipCall = Extract<CallName, 'commit' | 'push' | 'createPullRequest' | 'refreshPullRequest'>;

const CHECK_PAINT: Record<Check['status'], (text: string) => string> = {
  passed: paint.green,
  failed: paint.red,
  pending: paint.yellow,
  skipped: paint.dim,
};

async function ship<Name extends ShipCall>(
  name: string | undefined,
  options: TrustOptions,
  call: Name,
  input: Input<Name>,
) {
  const { client, threadId, summary } = await namedThread(name);
  return withTrust(client, summary, options, () => client.call(call, Object.assign({ threadId }, input) as never));
}

export async function commit(
  name: string | undefined,
  paths: string[],
  options: TrustOptions & { message: string },
): Promise<void> {
  const made = await ship(name, options, 'commit', {
    message: options.message,
    paths: paths.length ? paths : undefined,
  });
  report(options, made, `Committed ${made.commit.slice(0, 10)}`);
}

export async function push(name: string | undefined, options: TrustOptions): Promise<void> {
  const pushed = await ship(name, options, 'push', {});
  report(options, pushed, oneLine(`Pushed ${pushed.branch} to ${pushed.remote}`));
}

export async function create(
  name: string | undefined,
  options: TrustOptions & Input<'createPullRequest'>,
): Promise<void> {
  const { title, body, base, draft } = options;
  await show(await ship(name, options, 'createPullRequest', { title, body, base, draft }), options);
}

export async function status(name: string | undefined, options: TrustOptions): Promise<void> {
  await show(await ship(name, options, 'refreshPullRequest', {}), options);
}

async function show({ pullRequest }: Output<'refreshPullRequest'>, options: TrustOptions): Promise<void> {
  if (!pullRequest)
    throw new AfterturnError('not_found', 'The branch has no pull request. Open one with `afterturn pr create`.');
  const { number, title, state, url, checks } = pullRequest;
  const rows = checks.map((check) => [
    CHECK_PAINT[check.status](check.status),
    oneLine(check.name),
    oneLine(check.url ?? ''),
  ]);
  report(options, pullRequest, oneLine(dotted(`#${number}`, title, state)), oneLine(url), ...(await table(rows)));
}
