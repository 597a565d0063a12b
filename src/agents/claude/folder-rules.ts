// What in one of Claude's project files can run code or grant permission. Each function throws on a malformed file.

/** Settings that only restrict Claude or change its manner. Any other, a future one too, needs trust. */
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
  ['hooks', 'Hooks'],
  ['env', 'Environment variables'],
  ['enabledPlugins', 'Plugins'],
  ['extraKnownMarketplaces', 'Plugin marketplaces'],
  ['enabledMcpjsonServers', 'Approved MCP servers'],
]);
const MOST_LISTED = 5;

type RuleTest = (rule: unknown) => boolean;

export function settingsFindings(text: string, isOwnRule: RuleTest = () => false): string[] {
  return entriesOf(parse(text)).flatMap(([key, value]) => {
    if (HARMLESS.has(key)) return [];
    if (key === 'permissions') return permissionFindings(value, isOwnRule);
    // Names only: the value of a variable can be a secret.
    const label = NAMED.get(key);
    if (label) return `${label}: ${listed(value)}`;
    return /Helper$|Refresh$|Export$|Wrapper$|[sS]tatusLine$|^fileSuggestion$/.test(key)
      ? `A helper command: ${key}`
      : `The setting ${key}`;
  });
}

function permissionFindings(permissions: unknown, isOwnRule: RuleTest): string[] {
  return entriesOf(permissions).flatMap(([key, value]) => {
    if (RESTRICTING.has(key) || (key === 'defaultMode' && (value === 'default' || value === 'plan'))) return [];
    if (key !== 'allow') return `Permissions: ${key} ${listed(value)}`;
    const rules = [value].flat().filter((rule) => !isOwnRule(rule));
    return rules.length ? `Permission rules that allow ${listed(rules)}` : [];
  });
}

export function mcpFindings(text: string): string[] {
  return entriesOf(parse(text)).map(([, servers]) => `MCP servers: ${listed(servers)}`);
}

export function scheduleFindings(text: string): string[] {
  return entriesOf(parse(text)).length ? ['Scheduled prompts'] : [];
}

/** A skill, subagent or slash command. YAML can spell a key in many ways, so any mention in the header counts. */
export function definitionFindings(text: string): string[] {
  const header = /^\s*---/.test(text) ? text.slice(text.indexOf('---') + 3).split(/^---\s*$/m, 1)[0] : undefined;
  const keys = new Set<string>(header?.match(/\b(hooks|allowed-?tools|permissionMode|mcpServers)(?=["']?\s*:)/gi));
  if (header && /^\s*\?|\\[xuU][0-9a-fA-F]{2}[^"\n]*"\s*:/m.test(header)) keys.add('keys that could not be read');
  if (/(^|\s)!`[^`]|```!/.test(text)) keys.add('commands that run when it loads');
  return keys.size ? [`A skill, subagent or command with ${[...keys].join(', ')}`] : [];
}

const parse = (text: string): unknown => JSON.parse(text.trim() || '{}');

/** Those that hold something. */
function entriesOf(value: unknown): [string, unknown][] {
  const isEmpty = (inner: unknown) => inner === null || (typeof inner === 'object' && !Object.keys(inner).length);
  return Object.entries(value as object).filter(([, inner]) => !isEmpty(inner));
}

function listed(value: unknown): string {
  const names = typeof value === 'object' && value && !Array.isArray(value) ? Object.keys(value) : [value].flat();
  const shown = names.slice(0, MOST_LISTED).map((name) => String(name).slice(0, 100));
  return shown.join(', ') + (names.length > MOST_LISTED ? ` and ${names.length - MOST_LISTED} more` : '');
}
