import { homedir } from 'node:os';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import type { Rule } from '../adapter.ts';
import {
  filesIn,
  hashedRule,
  parseSettings,
  type RuleSettings,
  rulesInArguments,
  rulesInFile,
  rulesInSettings,
  systemFolder,
} from '../common/rules.ts';

const SETTINGS: RuleSettings = {
  'tools.exclude': 'limits',
  'tools.confirmationRequired': 'limits',
  'tools.sandbox': 'limits',
  'tools.allowed': 'grants',
  'context.includeDirectories': 'grants',
  'tools.core': 'either',
  'hooks.BeforeTool': 'either',
  'hooks.BeforeToolSelection': 'limits',
  policyPaths: 'either',
  adminPolicyPaths: 'either',
};
const OPTIONS = /^(--(allowed-tools|include-directories|(admin-)?policy|sandbox)|-s)\b/;
const SYSTEM = systemFolder({ linux: 'gemini-cli', mac: 'GeminiCli', windows: 'ProgramData\\gemini-cli' });

export function geminiRulesIn(cwd: string, { env, args }: Launch): Rule[] {
  const layers = [env.GEMINI_CLI_HOME ?? env.HOME ?? homedir(), cwd].map((folder) => path.join(folder, '.gemini'));
  const settings = [
    env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH ?? path.join(SYSTEM, 'system-defaults.json'),
    env.GEMINI_CLI_SYSTEM_SETTINGS_PATH ?? path.join(SYSTEM, 'settings.json'),
    ...layers.map((layer) => path.join(layer, 'settings.json')),
  ];
  const whole = (effect: Rule['effect']) => (file: string) =>
    rulesInFile(file, (text) => [hashedRule(`the rules in ${path.basename(file)}`, text, effect)]);
  return [
    ...settings.flatMap((file) => rulesInFile(file, settingsRules)),
    ...[SYSTEM, ...layers].flatMap((layer) => filesIn(path.join(layer, 'policies'), '.toml')).flatMap(whole('either')),
    ...whole('limits')(path.join(cwd, '.geminiignore')),
    ...rulesInArguments(args, OPTIONS),
  ];
}

function settingsRules(text: string): Rule[] {
  const settings = parseSettings(text);
  const trusted = Object.keys(settings.mcpServers ?? {}).filter((name) => settings.mcpServers[name].trust);
  return [
    ...rulesInSettings(settings, SETTINGS),
    ...trusted.map((name): Rule => ({ text: `trust in the MCP server ${name}`, effect: 'grants' })),
  ];
}
