import './history.css';
import type { ThreadSummary } from '../../protocol/records.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button, CopyButton } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { revealed } from '../ui/format.ts';
import { showImport } from './ImportDialog.tsx';

export async function showResume({ id: threadId, agent, machine }: ThreadSummary): Promise<void> {
  const { command, sessionId } = await client.call('getResumeCommand', { threadId });
  const imports = await showDialog<true>((close) => (
    <Dialog title={t("Open in the agent's terminal")} onClose={close}>
      {command ? (
        <>
          <div className="boxed history-box resume-command">
            <span className="mono grow">{revealed(command)}</span>
            <CopyButton label={t('Copy command')} text={command} />
          </div>
          <p>{t('Work in one place at a time. Your work in the terminal is imported when you return here.')}</p>
          <div className="actions">
            <Button onClick={() => close(true)}>{t('Import now')}</Button>
          </div>
        </>
      ) : (
        <p>
          {t('This thread has no session to open. Claude, Codex, OpenCode and Pi have one after their first turn.')}
        </p>
      )}
    </Dialog>
  ));
  if (imports && sessionId) await showImport({ agent, machine, sessions: [sessionId] });
}
