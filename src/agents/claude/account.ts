// Which account Claude runs on. Under the SDK an exported ANTHROPIC_API_KEY always wins, while Claude's terminal asks
// first and remembers the answer. Afterturn follows that answer.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { AccountInfo } from '@anthropic-ai/claude-agent-sdk';
import type { Launch } from '../../protocol/events.ts';
import type { Account } from '../../protocol/records.ts';
import { fields, string } from '../common/fields.ts';
import { readEnd } from '../common/files.ts';
import { homeIn } from '../common/folders.ts';
import type { Located } from '../discovery.ts';

const KEY = 'ANTHROPIC_API_KEY';
/** The terminal knows a key by this much of its end. */
const KEY_TAIL_CHARS = 20;
const MAX_STATE_BYTES = 64 * 1024 * 1024;

/** What became of an exported key, where there was a choice. */
type KeyChoice = keyof typeof NOTES;

const TO_USE_KEY = `To use it, turn on "Use custom API key" under /config in Claude's terminal, or set it in this agent's "env" in Afterturn's config.`;
const NOTES = {
  approved: `You approved this key in Claude's terminal, so it wins over your sign-in. Turn off "Use custom API key" under /config there to change that.`,
  fallback: 'Claude was signed in here, but cannot use that sign-in. Sign in again to stop using the key.',
  declined: `The exported ${KEY} is not used, because you declined it in Claude's terminal. ${TO_USE_KEY}`,
  unapproved: `The exported ${KEY} is not used, because you have not approved it in Claude's terminal. ${TO_USE_KEY}`,
};

export interface Claude extends Located {
  keyChoice?: KeyChoice;
}

/** The program with the environment that gives it the account of the user's terminal. */
export async function chooseAccount(program: Located, launch: Launch): Promise<Claude> {
  const { [KEY]: key, ...env } = program.env;
  if (!key?.trim() || launch.configuredEnv?.includes(KEY)) return program;
  const withoutKey = { path: program.path, env };
  const { approved, rejected, hasSignedIn, mayBeSignedIn } = terminalState(env);
  const tail = key.trim().slice(-KEY_TAIL_CHARS);
  if (approved.includes(tail)) return hasSignedIn ? { ...program, keyChoice: 'approved' } : program;
  if (rejected.includes(tail)) return { ...withoutKey, keyChoice: 'declined' };
  // Someone who has only a key is spared the question, and the process that it takes.
  if (!mayBeSignedIn) return program;
  const { status } = await askForStatus(withoutKey, launch);
  if (status?.loggedIn !== false) return { ...withoutKey, keyChoice: 'unapproved' };
  return hasSignedIn ? { ...program, keyChoice: 'fallback' } : program;
}

export function whyKeyIsUnused({ keyChoice, env }: Claude): string | undefined {
  return keyChoice && !env[KEY] ? NOTES[keyChoice] : undefined;
}

/** Claude's state file has its answers about keys and the name of its account. The sign-in itself is never opened. */
function terminalState(env: Launch['env']) {
  const folder = env.CLAUDE_CONFIG_DIR || path.join(homeIn(env), '.claude');
  const legacy = path.join(folder, '.config.json');
  const file = existsSync(legacy) ? legacy : path.join(env.CLAUDE_CONFIG_DIR || homeIn(env), '.claude.json');
  const text = readEnd(file, MAX_STATE_BYTES)?.text;
  const state = text === undefined ? {} : objectIn(text);
  const { approved, rejected } = fields(state?.customApiKeyResponses);
  const hasSignedIn = Boolean(state?.oauthAccount);
  const hasToken = Boolean(env.CLAUDE_CODE_OAUTH_TOKEN) || existsSync(path.join(folder, '.credentials.json'));
  return {
    approved: Array.isArray(approved) ? approved : [],
    rejected: Array.isArray(rejected) ? rejected : [],
    hasSignedIn,
    mayBeSignedIn: hasSignedIn || hasToken || !state,
  };
}

function objectIn(json: string) {
  try {
    return fields(JSON.parse(json));
  } catch {
    return undefined;
  }
}

/** Claude itself says whether it is signed in, so no credential passes through Afterturn. */
export async function askForStatus(program: Located, { args }: Launch) {
  const { ask } = await import('../discovery.ts');
  // The flag ends a list such as `--allowedTools A B` in the set-up's arguments, which would swallow the command.
  const { stdout, stderr } = await ask(program, [...args, '--verbose', 'auth', 'status', '--json']);
  // A wrapper script can print lines of its own.
  return { status: objectIn(stdout.slice(stdout.search(/^\{/m), stdout.lastIndexOf('}') + 1)), stderr };
}

/** `auth status` has other names for what a session's greeting says. */
export function accountInfoOf(status: Record<string, unknown>): AccountInfo {
  const plan = string(status.subscriptionType);
  return {
    email: string(status.email),
    organization: string(status.orgName),
    subscriptionType: plan && `Claude ${plan.replace(/^./, (first) => first.toUpperCase())}`,
    tokenSource: status.authMethod === 'claude.ai' ? 'claude.ai' : undefined,
    apiKeySource: string(status.apiKeySource),
    apiProvider: string(status.apiProvider) as AccountInfo['apiProvider'],
  };
}

const PROVIDERS = new Map([
  ['bedrock', 'Amazon Bedrock'],
  ['mantle', 'Amazon Bedrock'],
  ['vertex', 'Google Vertex AI'],
  ['foundry', 'Microsoft Foundry'],
  ['anthropicAws', 'Claude on AWS'],
  ['anthropicGoogleCloud', 'Claude on Google Cloud'],
  ['gateway', "Your organisation's gateway"],
]);

export function accountOf(info: AccountInfo, { keyChoice, env }: Claude): Account | undefined {
  const { apiProvider = 'firstParty', apiKeySource = 'none', subscriptionType, email, organization } = info;
  if (apiProvider !== 'firstParty') return { kind: 'other', label: PROVIDERS.get(apiProvider) ?? apiProvider };
  // Claude's own settings can set the key that was left out of its environment.
  const isOverruled = apiKeySource === KEY && !env[KEY];
  const note = keyChoice && !isOverruled ? NOTES[keyChoice] : undefined;
  const user = [email, organization].filter(Boolean).join(', ') || undefined;
  if (subscriptionType && apiKeySource === 'none') return { kind: 'subscription', label: subscriptionType, user, note };
  if (apiKeySource === '/login managed key') return { kind: 'api_key', label: 'Anthropic Console', user, note };
  if (apiKeySource !== 'none') return { kind: 'api_key', label: `API key from ${apiKeySource}`, note };
  if (env.ANTHROPIC_AUTH_TOKEN) return { kind: 'other', label: 'Token from ANTHROPIC_AUTH_TOKEN', note };
  if (env.CLAUDE_CODE_OAUTH_TOKEN || info.tokenSource === 'claude.ai')
    return { kind: 'subscription', label: 'Claude subscription', user, note };
  return undefined;
}
