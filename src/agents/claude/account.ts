// Chooses the account that Claude runs on. Under the SDK, an exported ANTHROPIC_API_KEY always wins. Claude's terminal
// instead asks whether to use the key and remembers the answer, and Afterturn follows that answer.
import { existsSync } from 'node:fs';
import path from 'node:path';
import type { AccountInfo } from '@anthropic-ai/claude-agent-sdk';
import type { Launch } from '../../protocol/events.ts';
import type { Account } from '../../protocol/records.ts';
import { tryOr } from '../../system/try-or.ts';
import { fields, string } from '../common/fields.ts';
import { readEnd } from '../common/files.ts';
import type { Located } from '../discovery.ts';
import { homeIn } from '../folders.ts';

const KEY = 'ANTHROPIC_API_KEY';
/** Claude's terminal identifies a key by this many of its last characters. */
const KEY_TAIL_CHARS = 20;
const MAX_STATE_BYTES = 64 * 1024 * 1024;

/** Says why an exported key is or is not used, when Claude also has a sign-in. */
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

/** Returns the program with an environment that selects the same account as Claude's terminal would. */
export async function chooseAccount(program: Located, launch: Launch): Promise<Claude> {
  const { [KEY]: key, ...env } = program.env;
  if (!key?.trim() || launch.configuredEnv?.includes(KEY)) return program;
  const withoutKey = { path: program.path, env };
  const { approved, rejected, hasSignedIn, mayBeSignedIn } = terminalState(env);
  const tail = key.trim().slice(-KEY_TAIL_CHARS);
  if (approved.includes(tail)) return hasSignedIn ? { ...program, keyChoice: 'approved' } : program;
  if (rejected.includes(tail)) return { ...withoutKey, keyChoice: 'declined' };
  // A user who has only a key needs no status check, which would cost another process.
  if (!mayBeSignedIn) return program;
  const { status } = await readAuthStatus(withoutKey, launch);
  if (status?.loggedIn !== false) return { ...withoutKey, keyChoice: 'unapproved' };
  return hasSignedIn ? { ...program, keyChoice: 'fallback' } : program;
}

export function whyKeyIsUnused({ keyChoice, env }: Claude): string | undefined {
  return keyChoice && !env[KEY] ? NOTES[keyChoice] : undefined;
}

export function globalConfigFile(env: Launch['env']): string {
  const legacy = path.join(env.CLAUDE_CONFIG_DIR || path.join(homeIn(env), '.claude'), '.config.json');
  return existsSync(legacy) ? legacy : path.join(env.CLAUDE_CONFIG_DIR || homeIn(env), '.claude.json');
}

/** Reads Claude's state file, which has its answers about keys and its account. Credentials are never opened. */
function terminalState(env: Launch['env']) {
  const folder = env.CLAUDE_CONFIG_DIR || path.join(homeIn(env), '.claude');
  const state = readGlobalConfig(env);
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

/** Returns nothing if the file is malformed. */
export function readGlobalConfig(env: Launch['env']) {
  const text = readEnd(globalConfigFile(env), MAX_STATE_BYTES)?.text;
  return text === undefined ? {} : objectIn(text);
}

const objectIn = (json: string) => tryOr(() => fields(JSON.parse(json)), undefined);

/** Asks Claude whether it is signed in, so that no credential passes through Afterturn. */
export async function readAuthStatus(program: Located, { args }: Launch) {
  const { runProbe } = await import('../discovery.ts');
  // `--verbose` ends a list such as `--allowedTools A B` in the profile's arguments, which would swallow `auth`.
  const { stdout, stderr } = await runProbe(program, [...args, '--verbose', 'auth', 'status', '--json']);
  // A wrapper script can print other lines around the JSON.
  return { status: objectIn(stdout.slice(stdout.search(/^\{/m), stdout.lastIndexOf('}') + 1)), stderr };
}

/** Converts the output of `auth status` to the field names that a starting session reports. */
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
  // Claude's own settings can set the key again after it was removed from the environment.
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
