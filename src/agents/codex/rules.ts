import { homedir } from 'node:os';
import path from 'node:path';
import { parse } from 'smol-toml';
import type { Launch } from '../../protocol/events.ts';
import type { Rule } from '../adapter.ts';
import {
  filesIn,
  hashedRule,
  type RuleSettings,
  rulesInArguments,
  rulesInFile,
  rulesInSettings,
} from '../common/rules.ts';
import { foldersUpFrom } from '../folders.ts';

const SETTINGS: RuleSettings = {
  'sandbox_workspace_write.writable_roots': 'grants',
  'sandbox_workspace_write.network_access': 'grants',
  permissions: 'either',
  rules: 'limits',
  'hooks.PreToolUse': 'either',
  'hooks.PermissionRequest': 'either',
};
const OPTIONS = /\b(sandbox_workspace_write|permissions|hooks|\w*approval_mode)\b|^(--add-dir|--profile|-p)\b/;
/** Matches the line that Codex writes for "Always allow". */
const ALLOWED_PREFIX = /^prefix_rule\(pattern=(\[.*\]), decision="allow"\)$/;

/** Codex's sandbox limits writes and the network, but not reads. The other agents ask before they read outside their folder. */
const READS_EVERYWHERE: Rule = { text: 'read files outside its folder without asking', effect: 'grants' };

export function rulesIn(cwd: string, { env, args }: Launch): Rule[] {
  const home = path.join(env.HOME ?? homedir(), '.codex');
  const projects = foldersUpFrom(cwd).map((folder) => path.join(folder, '.codex'));
  const layers = ['/etc/codex', env.CODEX_HOME ?? home, ...projects.filter((layer) => layer !== home)];
  return [
    ...layers.flatMap((layer) => [
      ...['config.toml', 'managed_config.toml', 'requirements.toml'].flatMap((name) =>
        rulesInFile(path.join(layer, name), configRules),
      ),
      ...rulesInFile(path.join(layer, 'hooks.json'), (text) => rulesInSettings(JSON.parse(text), SETTINGS)),
      ...filesIn(path.join(layer, 'rules'), '.rules').flatMap((file) =>
        rulesInFile(file, (text) => commandRules(path.basename(file), text)),
      ),
    ]),
    ...rulesInArguments(args, OPTIONS),
    READS_EVERYWHERE,
  ];
}

function configRules(text: string): Rule[] {
  const config = parse(text);
  const approved = Object.entries(config.mcp_servers ?? {}).filter(([, server]) =>
    /approval_mode":"approve"/.test(JSON.stringify(server)),
  );
  return [
    ...rulesInSettings(config, SETTINGS),
    ...approved.map(([name, server]) => hashedRule(`approved tools of the MCP server ${name}`, server, 'grants')),
  ];
}

/** A rules file is a program that we cannot interpret, so all lines that Codex did not write count as one rule. */
function commandRules(name: string, text: string): Rule[] {
  const lines = text.split(/\r?\n/).filter((line) => !/^\s*(#|$)/.test(line));
  const others = lines.filter((line) => !ALLOWED_PREFIX.test(line));
  const prefixes = lines.flatMap((line) => line.match(ALLOWED_PREFIX)?.[1] ?? []);
  return [
    ...prefixes.map((prefix): Rule => ({ text: `allow commands that begin ${prefix}`, effect: 'grants' })),
    ...(others.length ? [hashedRule(`the command rules in ${name}`, others, 'either')] : []),
  ];
}
