import type { Args } from '../../client/client.ts';
import { client } from '../connection/daemon.ts';
import type { PageCallOptions } from '../connection/page-client.ts';
import { withApproval } from '../project/approval.ts';
import { withTrust } from '../trust/trust.tsx';
import { forgetStart } from './places.ts';

/** The latest creation on each machine. A machine that does not answer must not delay the others. */
const creating = new Map<string | undefined, Promise<unknown>>();
let groupWithoutSetup: string | undefined;

/** Creates threads one at a time, so that several threads for one prompt ask about trust and setup only once. */
export function createThread(input: Args<'createThread'>, options: PageCallOptions): Promise<unknown> {
  const created = Promise.resolve(creating.get(input.machine))
    .then(() => create(input, options))
    .then(() => forgetStart(input.cwd));
  creating.set(
    input.machine,
    created.catch(() => {}),
  );
  return created;
}

function create(input: Args<'createThread'>, options: PageCallOptions): Promise<unknown> {
  const isDeclined = input.group && input.group === groupWithoutSetup;
  return withApproval(
    { name: 'setup', isOptional: true },
    (setup = input.setup ?? (isDeclined ? false : undefined)) => {
      if (setup === false) groupWithoutSetup = input.group;
      return withTrust(input, () => client.call('createThread', { ...input, setup }, undefined, options));
    },
  );
}
