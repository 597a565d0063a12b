// How each agent is started: its program, arguments and environment.

import { Plus } from 'lucide-react';
import { useId, useState } from 'react';
import { valueAt } from '../../protocol/key-paths.ts';
import { removeProfile } from '../accounts/profiles.tsx';
import { useRealAgents } from '../agents/agents.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { useConfig } from './context.ts';
import { Field, Group, Row } from './Field.tsx';
import { Input, Lines, showForm } from './FormDialog.tsx';
import { NamedSecrets, SecretArguments } from './Secrets.tsx';

export function Programs() {
  const id = useId();
  const { change, isLocked } = useConfig();
  const agents = useRealAgents();
  const [chosen, setChosen] = useState<string>();
  const name = (agents.find((agent) => agent.name === chosen) ?? agents[0])?.name;
  const add = () =>
    showForm(
      t('Add an ACP agent'),
      <>
        <Input label={t('Name, in lower case')} name="name" required pattern="[a-z][a-z0-9_\-]*" data-autofocus />
        <Input label={t('Program')} name="command" required />
        <Lines label={t('Arguments, one on each line')} name="args" />
      </>,
      async ({ text, lines }) => {
        const added = text('name');
        if (agents.some((agent) => agent.name === added))
          throw new Error(t('There is an agent named {name} already.', { name: added }));
        const value = { adapter: 'acp', command: text('command'), args: text('args') ? lines('args') : undefined };
        await change([{ path: ['agents', added], value, was: null }]);
        setChosen(added);
      },
    );
  return (
    <Group
      title={t('Agent programs')}
      help={t('A change applies when an agent next starts. One that is working is not interrupted.')}
    >
      <Row id={id} label={t('Agent')} keys="agents.*.adapter">
        <select id={id} className="field" value={name} onChange={({ currentTarget }) => setChosen(currentTarget.value)}>
          {agents.map((agent) => (
            <option key={agent.name} value={agent.name}>
              {agent.label}
            </option>
          ))}
        </select>
        <Button icon={Plus} disabled={isLocked(['agents'])} onClick={add}>
          {t('Add an ACP agent')}
        </Button>
      </Row>
      {name && <ProfileFields key={name} name={name} />}
    </Group>
  );
}

function ProfileFields({ name }: { name: string }) {
  const { view, isLocked } = useConfig();
  const path = ['agents', name];
  const adapter = valueAt(view.values, [...path, 'adapter']);
  return (
    <>
      <Field path={[...path, 'label']} kind="text" label={t('Name in the app')} otherwise={t("the agent's own")} />
      <Field path={[...path, 'command']} kind="command" label={t('Program')} otherwise={t('found automatically')} />
      <SecretArguments path={[...path, 'args']} />
      <NamedSecrets
        path={[...path, 'env']}
        label={t('Environment variables')}
        help={t('Added to those that the agent inherits.')}
        addLabel={t('Add a variable')}
      />
      {typeof adapter === 'string' && adapter !== name && (
        <Row label={t('Profile')} help={t('{name} is a profile that is based on {adapter}.', { name, adapter })}>
          <Button disabled={isLocked(path)} onClick={() => attempt(removeProfile({ name, label: name }))}>
            {t('Remove')}
          </Button>
        </Row>
      )}
    </>
  );
}
