import { homedir } from 'node:os';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import { TOOL_SERVER } from '../../protocol/tools.ts';
import type { Rule } from '../adapter.ts';
import {
  filesIn,
  parseSettings,
  type RuleSettings,
  rulesInArguments,
  rulesInFile,
  rulesInSettings,
  systemFolder,
} from '../common/rules.ts';
import { repositoryOf } from '../folders.ts';
import { projectOf } from './folder.ts';

const SETTINGS: RuleSettings = {
  'permissions.deny': 'limits',
  'permissions.ask': 'limits',
  'permissions.allow': 'grants',
  'permissions.additionalDirectories': 'grants',
  'hooks.PreToolUse': 'either',
  'hooks.PermissionRequest': 'either',
  'sandbox.enabled': 'either',
  sandbox: 'either',
};
const OPTIONS = /^--((dis)?allowed-?tools|tools|add-dir|settings|setting-sources|managed-settings|agent|plugin-dir)\b/i;
const RELATIVE = /^permissions\.(deny|ask): (Read|Edit|Write)\((?!\/\/|~)/;
export const MANAGED = systemFolder({ linux: 'claude-code', mac: 'ClaudeCode', windows: 'Program Files\\ClaudeCode' });

export function rulesIn(cwd: string, { env, args }: Launch): Rule[] {
  const own = env.CLAUDE_CONFIG_DIR ?? path.join(env.HOME ?? homedir(), '.claude');
  const files = [
    path.join(MANAGED, 'managed-settings.json'),
    ...filesIn(path.join(MANAGED, 'managed-settings.d'), '.json'),
    ...['remote-settings.json', 'settings.json'].map((name) => path.join(own, name)),
    path.join(cwd, '.claude/settings.json'),
    ...[cwd, repositoryOf(cwd) ?? cwd, projectOf(cwd)].map((place) => path.join(place, '.claude/settings.local.json')),
  ];
  const rules = [
    ...files.flatMap((file) => rulesInFile(file, (text) => rulesInSettings(parseSettings(text), SETTINGS))),
    ...rulesInArguments(args, OPTIONS),
  ];
  const isSandboxed = rules.some(({ text }) => text.startsWith('sandbox.enabled'));
  const counted = rules
    .filter(({ text }) => isSandboxed || !text.startsWith('sandbox'))
    // Allowing the delegation tools grants nothing extra, since a delegated thread gets no more than its caller has.
    .filter(({ text }) => !text.startsWith(`permissions.allow: mcp__${TOOL_SERVER}`));
  return counted.map((rule) => ({ ...rule, relative: RELATIVE.test(rule.text) }));
}
