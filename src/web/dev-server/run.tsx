import { hasCode } from '../../protocol/errors.ts';
import { COMMAND_WARNING, PROJECT_COMMANDS } from '../../protocol/project-commands.ts';
import { client } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { withApproval } from '../project/approval.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { submitted } from '../ui/submitted.ts';

/** Starts the dev server. It asks for approval, or for a command, if it has to. */
export async function run(threadId: string, { restart }: { restart?: true }): Promise<void> {
  try {
    await withApproval({ name: 'run' }, (answer) =>
      client.call('startDevServer', { threadId, command: answer || undefined, restart }),
    );
  } catch (error) {
    // The user has declined the command, and needs no message about that.
    if (hasCode(error, 'command_unapproved')) return;
    if (!hasCode(error, 'invalid_input') || !error.fields?.includes('command')) throw error;
    await runTyped(threadId, '');
  }
}

export async function runTyped(threadId: string, suggested: string): Promise<void> {
  const draftKey = `run.${threadId}`;
  const command = await showDialog<string>((close) => <CommandDialog {...{ draftKey, suggested, close }} />);
  if (command) await client.call('startDevServer', { threadId, command });
  if (command !== undefined) clearFormDraft(draftKey);
}

interface Props {
  draftKey: string;
  suggested: string;
  /** An empty command means Cancel, which discards what was typed. */
  close(command?: string): void;
}

function CommandDialog({ draftKey, suggested, close }: Props) {
  const [command, setCommand] = useFormDraft(draftKey, suggested);
  return (
    <Dialog title={t('Run a dev server')} onClose={close}>
      <form onSubmit={submitted(() => close(command.trim()))}>
        <p>
          {tx(
            'Give a command that listens on <code>$PORT</code>. To keep it for the project, save it as <code>run</code> in <code>.afterturn.json</code>.',
          )}
        </p>
        <input
          className="field mono"
          aria-label={t('Command')}
          placeholder={PROJECT_COMMANDS.run.example}
          autoCapitalize="off"
          spellCheck={false}
          data-autofocus
          value={command}
          onChange={({ target }) => setCommand(target.value)}
        />
        <p className="muted">{COMMAND_WARNING}</p>
        <div className="actions">
          <Button onClick={() => close('')}>{t('Cancel')}</Button>
          <Button look="primary" type="submit" disabled={!command.trim()}>
            {t('Run')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
