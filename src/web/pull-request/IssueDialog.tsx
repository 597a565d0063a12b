// Puts an issue into the composer, where the user can read it and add to it before an agent gets it.

import { useState } from 'react';
import { messageOf } from '../../protocol/errors.ts';
import { draftOf, NEW_THREAD } from '../composer/drafts.ts';
import { client } from '../connection/daemon.ts';
import { t } from '../language/text.ts';
import { Button } from '../ui/Button.tsx';
import { Dialog, showDialog } from '../ui/Dialog.tsx';
import { Problem } from '../ui/marks.tsx';
import { submitted } from '../ui/submitted.ts';

interface Place {
  cwd: string;
  machine?: string;
}

export async function startFromIssue(place: Place): Promise<void> {
  const prompt = await showDialog<string>((close) => <IssueDialog place={place} close={close} />);
  if (!prompt) return;
  const draft = draftOf(NEW_THREAD).getState();
  draftOf(NEW_THREAD).set({ ...draft, text: [draft.text.trim(), prompt].filter(Boolean).join('\n\n') });
}

function IssueDialog({ place, close }: { place: Place; close(prompt?: string): void }) {
  const [issue, setIssue] = useState('');
  const [{ isReading, error }, setState] = useState<{ isReading?: boolean; error?: string }>({});
  function submit() {
    setState({ isReading: true });
    client.call('getIssue', { ...place, issue }).then(
      ({ prompt }) => close(prompt),
      (failure: unknown) => setState({ error: messageOf(failure) }),
    );
  }
  return (
    <Dialog title={t('Start from an issue')} onClose={() => close()}>
      <form onSubmit={submitted(submit)}>
        <label className="labelled">
          {t('Number or link')}
          <input
            className="field"
            value={issue}
            required
            data-autofocus
            onChange={({ target }) => setIssue(target.value)}
          />
        </label>
        <Problem text={error} />
        <div className="actions">
          <Button onClick={() => close()}>{t('Cancel')}</Button>
          <Button look="primary" type="submit" disabled={isReading}>
            {isReading ? t('Reading…') : t('Add to the message')}
          </Button>
        </div>
      </form>
    </Dialog>
  );
}
