// Finds what can run code or grant permission in Claude's project files. Each function throws on a malformed file.
import { firstChars } from '../../protocol/text.ts';
import { fields } from '../common/fields.ts';
import type { Setting } from '../folders.ts';

/** These settings only restrict Claude or change its style. Every other setting needs trust, including future ones. */
const HARMLESS = new Set([
  '$schema',
  'alwaysThinkingEnabled',
  'attribution',
  'autoCompactEnabled',
  'claudeMdExcludes',
  'companyAnnouncements',
  'deniedMcpServers',
  'disabledMcpjsonServers',
  'effortLevel',
  'includeCoAuthoredBy',
  'includeGitInstructions',
  'language',
  'model',
  'outputStyle',
  'respectGitignore',
  'showThinkingSummaries',
  'spinnerTipsEnabled',
  'spinnerTipsOverride',
  'spinnerVerbs',
  'theme',
  'verbose',
]);
const RESTRICTING = new Set(['deny', 'ask', 'disableBypassPermissionsMode']);
const NAMED = new Map([
  ['env', 'Environment variables'],
  ['enabledPlugins', 'Plugins'],
  ['extraKnownMarketplaces', 'Plugin marketplaces'],
  ['enabledMcpjsonServers', 'Approved MCP servers'],
]);
const MAX_NAME_CHARS = 100;

type RuleTest = (rule: unknown) => boolean;

/** Each hook, rule and plugin is a separate finding, so that removing one does not ask for trust in the rest. */
export function settingsFindings(text: string, isOwnRule: RuleTest = () => false): Setting[] {
  return entriesOf(parse(text)).flatMap(([key, value]) => {
    if (HARMLESS.has(key)) return [];
    if (key === 'permissions') return permissionFindings(value, isOwnRule);
    if (key === 'hooks') return entriesOf(value).flatMap(([event, groups]) => hookFindings(event, groups));
    const label = NAMED.get(key);
    if (label) return eachOf(label, key, value);
    const isHelper = /Helper$|Refresh$|Export$|Wrapper$|[sS]tatusLine$|^fileSuggestion$/.test(key);
    return { what: isHelper ? `A helper command: ${key}` : `The setting ${key}`, value: { [key]: value } };
  });
}

function hookFindings(event: string, groups: unknown): Setting[] {
  return [groups].flat().flatMap((group) => {
    const { hooks, ...when } = fields(group);
    const each = Array.isArray(hooks) ? hooks.map((hook) => ({ ...when, hook })) : [{ [event]: group }];
    return each.map((value) => ({ what: `Hooks: ${short(event)}`, value: { ...value, on: event } }));
  });
}

function permissionFindings(permissions: unknown, isOwnRule: RuleTest): Setting[] {
  return entriesOf(permissions).flatMap(([key, value]) => {
    if (RESTRICTING.has(key) || (key === 'defaultMode' && (value === 'default' || value === 'plan'))) return [];
    const label = key === 'allow' ? 'Permission rules that allow' : `Permissions: ${key}`;
    return [value]
      .flat()
      .filter((rule) => key !== 'allow' || !isOwnRule(rule))
      .map((rule) => ({
        what: `${label} ${short(rule)}`,
        value: `${key}: ${JSON.stringify(rule)}`,
        runsNothing: true,
      }));
  });
}

export function mcpFindings(text: string): Setting[] {
  return entriesOf(parse(text)).flatMap(([key, servers]) => eachOf('MCP servers', key, servers));
}

/** Only the time and the prompt count, because Claude also writes each schedule's last run into the file. */
export function scheduleFindings(text: string, isOwnRule: RuleTest): Setting[] {
  return entriesOf(parse(text))
    .flatMap(([, tasks]) => [tasks].flat().map(fields))
    .map(({ cron, prompt }) => scheduleRule(String(cron), String(prompt)))
    .filter((rule) => !isOwnRule(rule))
    .map((value) => ({ what: 'Scheduled prompts', value, runsNothing: true }));
}

export const scheduleRule = (cron: string, prompt: string) => `At ${cron}: ${prompt}`;

/** Inspects a skill, subagent or slash command. YAML can spell a key in many ways, so any mention of one counts. */
export function definitionFindings(text: string): Setting[] {
  const header = /^\s*---/.test(text) ? text.slice(text.indexOf('---') + 3).split(/^---\s*$/m, 1)[0] : undefined;
  const keys = new Set<string>(header?.match(/\b(hooks|allowed-?tools|permissionMode|mcpServers)(?=["']?\s*:)/gi));
  if (header && /^\s*\?|\\[xuU][0-9a-fA-F]{2}[^"\n]*"\s*:/m.test(header)) keys.add('keys that could not be read');
  const commands = text.match(/(?<!\S)!`[^`]+`?|```![\s\S]*?(```|$)/g) ?? [];
  if (commands.length) keys.add('commands that run when it loads');
  if (!keys.size) return [];
  // The description needs no trust and is left out, unless quotes or YAML aliases could reuse it as another value.
  const settings = /["'&*]/.test(header ?? '') ? header : header?.replace(/^description: \w.*\n/m, '');
  const value = [settings?.trim() ?? [], commands].flat().join('\n');
  return [{ what: `A skill, subagent or command with ${[...keys].join(', ')}`, value }];
}

const parse = (text: string): unknown => JSON.parse(text.trim() || '{}');

/** Returns the entries whose values are not null or empty. */
function entriesOf(value: unknown): [string, unknown][] {
  const isEmpty = (inner: unknown) => inner === null || (typeof inner === 'object' && !Object.keys(inner).length);
  return Object.entries(value as object).filter(([, inner]) => !isEmpty(inner));
}

function eachOf(label: string, key: string, value: unknown): Setting[] {
  if (typeof value !== 'object' || Array.isArray(value))
    return [value].flat().map((name) => ({ what: `${label}: ${short(name)}`, value: { [key]: name } }));
  return Object.entries(fields(value)).map(([name, inner]) => ({
    what: `${label}: ${short(name)}`,
    value: { [key]: { [name]: inner } },
  }));
}

const short = (name: unknown) => firstChars(String(name), MAX_NAME_CHARS);
