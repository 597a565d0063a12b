import './dialogs.css';
import { type ChangeEvent, useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import type { Machine } from '../../protocol/remote.ts';
import { client, useMayCall } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { confirmed } from '../ui/Confirm.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { useFormDraft } from '../ui/form-drafts.ts';
import { Problem, Sentence, Status, type Tone } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';
import { TryNow, useMachines } from './machines.tsx';

const STATES: Record<Machine['state'], [string, Tone]> = {
  connected: [t('Connected'), 'good'],
  connecting: [t('Connecting…'), 'running'],
  unreachable: [t('Unreachable'), 'waiting'],
};
const VERBATIM = { autoComplete: 'off', autoCapitalize: 'off', spellCheck: false, required: true };
const EMPTY_FORM = { name: '', ssh: '', program: '' };

export const show = () => showDialog((close) => <MachinesDialog close={close} />);

function MachinesDialog({ close }: { close(): void }) {
  const machines = useMachines();
  const mayCall = useMayCall();
  const [problem, setProblem] = useState<string>();
  const [isAdding, setIsAdding] = useState(false);
  const [form, setForm] = useFormDraft('machine', EMPTY_FORM);
  const field = (name: keyof typeof form) => ({
    ...VERBATIM,
    value: form[name],
    onChange: ({ target }: ChangeEvent<HTMLInputElement>) => setForm({ ...form, [name]: target.value }),
  });

  async function run(call: Promise<unknown>) {
    setProblem(undefined);
    await call.catch((error) => setProblem(messageOf(error)));
  }

  function add() {
    const machine = { name: form.name.trim(), ssh: form.ssh.trim(), program: form.program.trim() || undefined };
    setIsAdding(true);
    void run(client.call('addMachine', machine).then(() => setForm(EMPTY_FORM))).then(() => setIsAdding(false));
  }

  async function remove(name: string) {
    const warning = t(
      'The threads on “{name}” keep running there, but you no longer see them or get their notifications.',
      { name },
    );
    if (await confirmed(t('Remove this machine?'), warning, t('Remove'))) await client.call('removeMachine', { name });
  }

  return (
    <Dialog title={t('Machines')} className="remote" onClose={close}>
      <p>
        {t('Add a machine to see its threads here. It needs Afterturn, and is reached with your SSH config and keys.')}
      </p>
      {machines.length > 0 && (
        <ul className="bare-list boxed remote-list">
          {machines.map(({ name, state, ssh, command, problem }) => (
            <li key={name}>
              <div>
                <strong>{name}</strong>
                <Status word={STATES[state][0]} tone={STATES[state][1]} />
                {/* not translated: a command */}
                <span className="mono muted truncate">{ssh ? `ssh ${ssh}` : command?.join(' ')}</span>
              </div>
              {state === 'unreachable' && <TryNow name={name} />}
              {mayCall('removeMachine') && (
                <Button look="quiet" aria-label={t('Remove {name}', { name })} onClick={() => run(remove(name))}>
                  {t('Remove')}
                </Button>
              )}
              {problem && (
                <p className="remote-problem">
                  <Sentence text={problem} />
                </p>
              )}
            </li>
          ))}
        </ul>
      )}
      {mayCall('addMachine') && (
        <form onSubmit={submitted(add)}>
          <div className="remote-fields">
            <label>
              {t('Name')}
              {/* not translated: an example of a name */}
              <input className="field" placeholder="work" {...field('name')} />
            </label>
            <label>
              {t('SSH destination')}
              <input className="field" placeholder="user@host" {...field('ssh')} />
            </label>
            <Button type="submit" look="primary" disabled={isAdding}>
              {isAdding ? t('Connecting…') : t('Add')}
            </Button>
            <label>
              {t('Path of afterturn there, if it is not on the PATH')}
              <input className="field" placeholder="~/.local/bin/afterturn" {...field('program')} required={false} />
            </label>
          </div>
        </form>
      )}
      <Problem text={problem} />
    </Dialog>
  );
}
