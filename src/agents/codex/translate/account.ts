import type { Account } from '../../../protocol/records.ts';
import type { CodexAccount } from '../wire.ts';

const PROVIDERS = new Map([
  ['amazonBedrock', 'Amazon Bedrock'],
  ['gcp', 'Google Cloud'],
]);

export function accountOf({ type, email, planType = 'unknown', workspaceName }: CodexAccount): Account {
  if (type === 'apiKey') return { kind: 'api_key', label: 'OpenAI API key' };
  if (type !== 'chatgpt') return { kind: 'other', label: PROVIDERS.get(type) ?? type };
  const plan = planType.replaceAll('_', ' ').replace(/^./, (first) => first.toUpperCase());
  const user = [email, workspaceName].filter(Boolean).join(', ') || undefined;
  return { kind: 'subscription', label: planType === 'unknown' ? 'ChatGPT' : `ChatGPT ${plan}`, user };
}
