import type { Args } from '../../client/client.ts';
import type { Merge } from '../../protocol/merge.ts';
import { client } from '../connection/daemon.ts';
import { withApproval } from '../project/approval.ts';
import { withTrust } from '../trust/trust.tsx';

export const messageKey = (threadId: string) => `merge.${threadId}`;

/** Asks for trust and for the check's approval where they are missing. */
export function merge(input: Args<'merge'>): Promise<Merge> {
  return withApproval({ name: 'check', isOptional: true }, (check = input.check) =>
    withTrust(input, () => client.call('merge', { ...input, check })),
  );
}

export function update(input: Args<'updateFromBase'>): Promise<Merge> {
  return withTrust(input, () => client.call('updateFromBase', input));
}
