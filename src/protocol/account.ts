import type { Account } from './records.ts';

export function accountText({ kind, label, user }: Account): string {
  return `${label}${user ? ` (${user})` : ''}${kind === 'api_key' ? ', billed per token' : ''}`;
}
