// Pi has no permission rules. Users restrict it through its list of tools and through extensions that block calls.
import { homedir } from 'node:os';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import type { Rule } from '../adapter.ts';
import {
  filesIn,
  parseSettings,
  type RuleSettings,
  rulesInArguments,
  rulesInFile,
  rulesInSettings,
} from '../common/rules.ts';

const SETTINGS: RuleSettings = { defaultTools: 'limits', extensions: 'limits', packages: 'limits' };
const OPTIONS = /^(--((exclude-|no-|no-builtin-)?tools|extension|no-extensions|no-approve)|-(x?t|nb?t|n?e|na))\b/;

export function rulesIn(cwd: string, { env, args }: Launch): Rule[] {
  const layers = settingsFolders(cwd, env);
  return [
    ...layers.flatMap((layer) => [
      ...rulesInFile(path.join(layer, 'settings.json'), (text) => rulesInSettings(parseSettings(text), SETTINGS)),
      ...rulesInSettings(
        { extensions: filesIn(path.join(layer, 'extensions')).map((file) => path.basename(file)) },
        SETTINGS,
      ),
    ]),
    ...rulesInArguments(args, OPTIONS).map((rule): Rule => ({ ...rule, effect: 'limits' })),
  ];
}

export const loadsExtensions = (cwd: string, launch: Launch) =>
  rulesIn(cwd, launch).some(({ text }) => /^(extensions|packages|--extension|-e)\b/.test(text));

/** The user's folder of settings, and then the project's. */
export function settingsFolders(cwd: string, env: Launch['env']): string[] {
  return [env.PI_CODING_AGENT_DIR ?? path.join(env.HOME ?? homedir(), '.pi/agent'), path.join(cwd, '.pi')];
}
