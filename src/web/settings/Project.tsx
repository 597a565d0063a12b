// A project's `.afterturn.json`.
import { Folder } from 'lucide-react';
import { useState } from 'react';
import { type CommandName, PROJECT_COMMANDS, PROJECT_FILE } from '../../protocol/project-commands.ts';
import { client, shownMachine, useShortPath } from '../connection/daemon.ts';
import { pickFolder } from '../home/FolderPicker.tsx';
import { t, tx } from '../language/text.ts';
import { SavedPrompts } from '../prompts/SavedPrompts.tsx';
import { chosenFolder, chosenMachine } from '../shell/routes.ts';
import { Button } from '../ui/Button.tsx';
import { baseName } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { ProjectContext } from './context.ts';
import { Field, Group, ProjectProblems, Row } from './Field.tsx';
import { useProjectFile } from './useFile.ts';

const COMMANDS: Record<CommandName, { label: string; when: string }> = {
  setup: { label: t('Setup command'), when: t('Prepares each new worktree.') },
  run: { label: t('Run command'), when: t('Starts the dev server, with $PORT set.') },
  check: { label: t('Check command'), when: t('Says by its exit code whether the work is good.') },
  teardown: { label: t('Teardown command'), when: t('Runs before a worktree is removed.') },
};

export function Project() {
  const machine = shownMachine.getState();
  const [picked, setPicked] = useState(chosenMachine.getState() === machine ? chosenFolder.getState() : undefined);
  const recent = useAsync(() => client.call('listProjects', { machine }), [machine]);
  const shortPath = useShortPath();
  const cwd = picked ?? recent.value?.projects[0];
  return (
    <>
      <Group title={t('Project')}>
        <Row label={cwd ? baseName(cwd) : t('No project is chosen')} help={cwd && shortPath(cwd)}>
          <Button icon={Folder} onClick={() => attempt(pickFolder().then((folder) => folder && setPicked(folder)))}>
            {t('Choose a project')}
          </Button>
        </Row>
      </Group>
      {cwd && <ProjectFile key={cwd} {...{ cwd, machine }} />}
    </>
  );
}

function ProjectFile({ cwd, machine }: { cwd: string; machine?: string }) {
  const { value: file, error } = useProjectFile(cwd, machine);
  if (!file) return <Problem text={error} />;
  const { problems, unapproved } = file.view;
  const help = tx(
    "They are saved in <code>{file}</code>. A command that you save here is approved. It runs outside the agent's sandbox, and runs code that the agent can edit.",
    { file: PROJECT_FILE },
  );
  const unapprovedNote = (
    <p className="setting-note toned tone-waiting">{t('Not approved yet. You are asked before it first runs.')}</p>
  );
  return (
    <ProjectContext.Provider value={file}>
      <Problem text={error} />
      <ProjectProblems problems={problems} />
      <Group title={t('Commands')} help={help}>
        {(Object.keys(COMMANDS) as CommandName[]).map((name) => (
          <Field
            key={name}
            path={[name]}
            kind="command"
            label={COMMANDS[name].label}
            help={`${COMMANDS[name].when} ${t('For example: {command}', { command: PROJECT_COMMANDS[name].example })}`}
            note={unapproved.includes(name) && unapprovedNote}
          />
        ))}
      </Group>
      <SavedPrompts cwd={cwd} />
    </ProjectContext.Provider>
  );
}
