// The dialogs that add an account and remove a profile, and the way in to an agent's terminal.
import type { AgentInfo } from '../../protocol/agents.ts';
import type { AgentAction } from '../../protocol/terminal.ts';
import { client, onShownMachine } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { Input, showForm } from '../settings/FormDialog.tsx';
import { Confirm } from '../ui/Confirm.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { attempt } from '../ui/Toasts.tsx';

type Named = Pick<AgentInfo, 'name' | 'label'>;

export function openAgentTerminal({ name, label }: Named, action: AgentAction): void {
  const place = { agent: name, action, ...onShownMachine() };
  attempt(import('./AgentTerminal.tsx').then(({ showAgentTerminal }) => showAgentTerminal(place, label)));
}

/** The new account's sign-in opens next. */
export function addAccount(agents: Named[]): void {
  showForm(
    t('Add an account'),
    <>
      <label className="labelled">
        {t('Agent')}
        <select className="field" name="agent">
          {agents.map(({ name, label }) => (
            <option key={name} value={name}>
              {label}
            </option>
          ))}
        </select>
      </label>
      <Input
        label={t('Name of the account')}
        name="label"
        placeholder={t('Work')}
        required
        maxLength={60}
        data-autofocus
      />
      <Input label={t('Folder (optional)')} name="folder" placeholder={t('A new one in your home folder')} />
      <p className="muted">
        {t(
          "The agent keeps this account's sign-in, settings and sessions in that folder. Afterturn stores no key or token.",
        )}
      </p>
    </>,
    async ({ text }) => {
      const account = { agent: text('agent'), label: text('label'), folder: text('folder') || undefined };
      openAgentTerminal(await client.call('addAccount', { ...account, ...onShownMachine() }), 'sign-in');
    },
  );
}

export async function removeProfile({ name, label }: Named): Promise<void> {
  const profile = { agent: name, ...onShownMachine() };
  const { threads, folder, isDefault } = await client.call('previewRemoveProfile', profile);
  const agrees = await showDialog<true>((close) => (
    <Confirm title={t('Remove {label}?', { label })} verb={t('Remove')} close={close} agree={() => close(true)}>
      <p>
        {t('Its entry is deleted from the config file, with its variables and defaults.')}{' '}
        {isDefault && t('It is a default agent, and that setting is removed too.')}
      </p>
      <p>
        {threads
          ? t(
              '{threads, plural, one {# thread uses} other {# threads use}} it. You can still read them, and continue them with another agent.',
              { threads },
            )
          : t('No thread uses it.')}
      </p>
      {folder && <p>{tx('The folder <code>{folder}</code> stays, with its sign-in and sessions.', { folder })}</p>}
    </Confirm>
  ));
  if (agrees) await client.call('removeProfile', profile);
}
