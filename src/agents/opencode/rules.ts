// Reads OpenCode's permission rules. Only a custom tool can exceed a ranked mode, because it does not have to ask.
import { homedir } from 'node:os';
import path from 'node:path';
import type { Launch } from '../../protocol/events.ts';
import type { Rule } from '../adapter.ts';
import { filesIn, hashedRule, parseSettings, rulesInFile, rulesInSettings, systemFolder } from '../common/rules.ts';
import { foldersUpFrom } from '../folders.ts';

const MANAGED = systemFolder({ linux: 'opencode', mac: 'opencode', windows: 'ProgramData\\opencode' });

interface Holder {
  permission?: unknown;
  tools?: unknown;
}

interface Config extends Holder {
  agent?: Record<string, Holder>;
  mode?: Record<string, Holder>;
}

export function rulesIn(cwd: string, { env }: Launch, mode = 'build'): Rule[] {
  const home = env.HOME ?? homedir();
  const own = path.join(env.XDG_CONFIG_HOME ?? path.join(home, '.config'), 'opencode');
  const upward = foldersUpFrom(cwd);
  const layers = [own, ...[home, ...upward].map((folder) => path.join(folder, '.opencode'))].concat(
    env.OPENCODE_CONFIG_DIR ?? [],
  );
  const configs = [...layers, ...upward, MANAGED]
    .flatMap((folder) => ['json', 'jsonc'].map((type) => path.join(folder, `opencode.${type}`)))
    .concat(path.join(own, 'config.json'), env.OPENCODE_CONFIG ?? []);
  const inLayers = (...names: string[]) => layers.flatMap((layer) => names.map((name) => path.join(layer, name)));
  const code = (kind: string, effect: Rule['effect']) =>
    inLayers(kind, `${kind}s`)
      .flatMap((folder) => filesIn(folder))
      .map((file) => ({ text: `${kind}: ${path.basename(file)}`, effect }));
  const inConfigs = (find: (config: Config) => Rule[]) => [
    ...configs.flatMap((file) => rulesInFile(file, (text) => find(parseSettings(text)))),
    ...find(parseSettings(env.OPENCODE_CONFIG_CONTENT ?? '')),
  ];
  const ofMode = [
    ...inConfigs(({ agent, mode: modes }) =>
      [modes?.[mode], agent?.[mode]].flatMap((holder) => tablesOf(holder ?? {}, `agent.${mode}.`)),
    ),
    ...inLayers(...['agent', 'agents', 'mode', 'modes'].map((folder) => `${folder}/${mode}.md`)).flatMap((file) =>
      rulesInFile(file, (text) =>
        /permission|tools/.test(text) ? [hashedRule(`the agent in ${mode}.md`, text, 'limits')] : [],
      ),
    ),
  ];
  const general = [...inConfigs(tablesOf), ...tablesOf({ permission: parseSettings(env.OPENCODE_PERMISSION ?? '') })];
  // A mode's own rules come last and can override the general ones, so those are not equal to another mode's.
  const caveat = ofMode.length ? `, unless ${mode} says otherwise` : '';
  return [
    ...general.map((rule) => ({ ...rule, text: rule.text + caveat })).filter(isLimit),
    ...ofMode.filter(isLimit),
    ...inConfigs((config) => rulesInSettings(config, { plugin: 'either' })),
    ...code('plugin', 'either'),
    ...code('tool', 'grants'),
  ];
}

/** The last matching entry wins, so a whole table counts as one rule. */
function tablesOf({ permission, tools }: Holder, prefix = ''): Rule[] {
  return Object.entries({ permission, tools })
    .filter(([, table]) => table)
    .map(([name, table]) => {
      const text = `${prefix}${name}: ${JSON.stringify(table)}`;
      return { text, effect: /"(ask|deny)"|:false/.test(text) ? 'limits' : 'grants' };
    });
}

/** A table that only allows is ignored: `build` already allows everything, and `ask-first` does not apply it. */
const isLimit = ({ effect }: Rule) => effect === 'limits';
