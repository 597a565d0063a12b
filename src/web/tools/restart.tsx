import { hasCode } from '../../protocol/errors.ts';
import type { Ending } from '../../protocol/removal.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Endings } from '../thread/Removal.tsx';
import { withTrust } from '../trust/trust.tsx';
import { Confirm } from '../ui/Confirm.tsx';
import { showDialog } from '../ui/Dialog.tsx';

/** Asks first if work would end, and again if more has begun since. Resolves with whether the agent was restarted. */
export async function restartAgent(threadId: string, shown: Ending[] = []): Promise<boolean> {
  try {
    await withTrust({ threadId }, () => client.call('restartAgent', { threadId, shown }));
    return true;
  } catch (error) {
    if (!hasCode(error, 'session_busy')) throw error;
    const { endings } = await client.call('previewStop', { threadId, scope: 'agent' });
    if (!endings.length) throw error;
    const agrees = await showDialog<true>((close) => (
      <Confirm title={t('Restart the agent?')} verb={t('Stop and restart')} close={close} agree={() => close(true)}>
        <Endings endings={endings} />
        <p>{t('The conversation is kept. Waiting messages are paused until you resume them.')}</p>
      </Confirm>
    ));
    return !!agrees && restartAgent(threadId, endings);
  }
}
