import type { Account } from '../../protocol/records.ts';
import { type Fields, fields, list, string } from '../common/fields.ts';

/** Reads an `auth/status` answer or update. ACP gives only a label, and claude-agent-acp adds the account's kind. */
export function accountOf(status: Fields): Account | undefined {
  const active = list(status.accounts).find(({ active }) => active);
  const label = string(active?.label);
  if (!label) return undefined;
  const isKey = fields(fields(active?._meta).claudeCode).kind === 'api_key';
  return { kind: isKey ? 'api_key' : 'other', label };
}
