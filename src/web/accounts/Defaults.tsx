// The agent, model, effort and mode of new threads, for all projects or for one.

import { Folder } from 'lucide-react';
import { useId, useState } from 'react';
import type { AgentInfo } from '../../protocol/agents.ts';
import { type KeyPath, valueAt } from '../../protocol/key-paths.ts';
import type { Choice, Settings } from '../../protocol/records.ts';
import { useCatalog } from '../agents/agents.ts';
import { effortChoice } from '../agents/efforts.ts';
import { agentList, client, onShownMachine, useShortPath } from '../connection/daemon.ts';
import { pickFolder } from '../home/FolderPicker.tsx';
import { choiceFromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { useConfig } from '../settings/context.ts';
import { Field, Group, Row } from '../settings/Field.tsx';
import { IconButton } from '../ui/Button.tsx';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';

export function Defaults({ agents, offered }: { agents: AgentInfo[]; offered: AgentInfo[] }) {
  const id = useId();
  const { view } = useConfig();
  const shortPath = useShortPath();
  const recent = useAsync(() => client.call('listProjects', onShownMachine()), []).value?.projects ?? [];
  const [picked, setPicked] = useState('');
  const [edited, setEdited] = useState<string>();
  // The config may write a folder with `~`. Its own key comes first, so that no second entry is made.
  const written = Object.keys(valueAt(view.values, ['projects']) ?? {});
  const all = [...written, ...recent, ...(picked ? [picked] : [])];
  const keyOf = (folder: string) => all.find((other) => shortPath(other) === shortPath(folder)) ?? folder;
  const project = picked && keyOf(picked);
  const base: KeyPath = project ? ['projects', project] : [];

  const usual = useStore(agentList, (list) => list?.defaultAgent);
  const named = (name: unknown) => agents.find((each) => each.name === name);
  // A folder also takes values from the entries of the project around it.
  const load = async () => ({ project, ...(await client.call('listAgents', { cwd: project, ...onShownMachine() })) });
  const loaded = useAsync(() => (project ? load() : undefined), [project, view.version]).value;
  const inForce = loaded?.project === project ? loaded : undefined;
  const own = named(valueAt(view.values, [...base, 'agent']));
  const otherwise = named((!own && inForce?.defaultAgent) || usual);
  const agent = named(edited) ?? own ?? otherwise;
  const choices = agents
    .filter((each) => each === agent || each.name === usual || offered.includes(each))
    .map(({ name, label }) => ({ id: name, label }));
  return (
    <div className="account-defaults">
      <Group
        title={t('Defaults for new threads')}
        help={t('They apply in the app, on the command line and in the API.')}
      >
        <Row id={`${id}-project`} label={t('Project')} help={t("A project's defaults cover its worktrees too.")}>
          <IconButton
            icon={Folder}
            label={t('Choose another project')}
            onClick={() => attempt(pickFolder().then((folder) => folder && setPicked(folder)))}
          />
          <select
            id={`${id}-project`}
            className="field"
            value={project}
            onChange={({ currentTarget }) => setPicked(currentTarget.value)}
          >
            <option value="">{t('All projects')}</option>
            {[...new Set(all.map(keyOf))].map((folder) => (
              <option key={folder} value={folder}>
                {shortPath(folder)}
              </option>
            ))}
          </select>
        </Row>
        <Field
          key={project}
          path={project ? [...base, 'agent'] : ['defaultAgent']}
          kind="choice"
          label={t('Default agent')}
          otherwise={otherwise?.label}
          choices={choices}
        />
        <Row id={`${id}-agent`} label={t('Show the defaults of')}>
          <select
            id={`${id}-agent`}
            className="field"
            value={agent?.name}
            onChange={({ currentTarget }) => setEdited(currentTarget.value)}
          >
            {choices.map((choice) => (
              <option key={choice.id} value={choice.id}>
                {choice.label}
              </option>
            ))}
          </select>
        </Row>
        {agent && (
          <AgentDefaults
            key={`${project} ${agent.name}`}
            {...{ agent, project }}
            path={[...base, 'agents', agent.name]}
            inForce={inForce?.agents.find(({ name }) => name === agent.name)?.defaults}
          />
        )}
      </Group>
    </div>
  );
}

interface Props {
  agent: AgentInfo;
  project: string;
  path: KeyPath;
  /** What a new thread in the project gets. */
  inForce?: Settings;
}

function AgentDefaults({ agent, project, path, inForce = {} }: Props) {
  const { view } = useConfig();
  const { value: catalog, error } = useCatalog(agent.name, project || undefined, true);
  const own = (valueAt(view.values, path) ?? {}) as Settings;
  const fromAround = Object.fromEntries(Object.entries(inForce).filter(([key]) => !(key in own)));
  const inherited: Settings = project ? { ...agent.defaults, ...fromAround } : {};
  const chosen = { ...inherited, ...own };
  const { models = [], modes = [], defaults } = catalog ?? {};
  const modelId = chosen.model ?? defaults?.model;
  const model = models.find(({ id, resolvesTo }) => id === modelId || (modelId && resolvesTo === modelId)) ?? models[0];

  function field(key: keyof Settings, label: string, choices: Choice[]) {
    const find = (wanted?: string) => choices.find(({ id }) => id === wanted);
    const about = find(chosen[key])?.description;
    return (
      <Field
        {...{ label, choices }}
        path={[...path, key]}
        kind="choice"
        otherwise={find(inherited[key])?.label ?? inherited[key] ?? t("the agent's own")}
        note={key === 'model' ? <Problem text={error} /> : about && <p className="account-note muted">{about}</p>}
      />
    );
  }
  return (
    <>
      {field('model', t('Model'), models)}
      {field('effort', t('Effort'), model?.efforts.map(effortChoice) ?? [])}
      {field('mode', t('Permissions'), modes.map(choiceFromDaemon))}
    </>
  );
}
