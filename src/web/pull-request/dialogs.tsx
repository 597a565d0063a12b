import { useState } from 'react';
import type { MergeMethod } from '../../protocol/merge.ts';
import { verdictOf } from '../../protocol/pull-request-state.ts';
import type { PullRequest } from '../../protocol/pull-requests.ts';
import { client } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { usePreview } from '../ship/PushDialogs.tsx';
import { ShipForm, type StepProps } from '../ship/ShipForm.tsx';
import { revealed } from '../ui/format.ts';
import { toast } from '../ui/Toasts.tsx';

interface Props extends StepProps {
  cwd: string;
  machine?: string;
  pullRequest: PullRequest;
}

const VERDICTS = {
  passed: t('Its checks have passed.'),
  failed: t('A check has failed.'),
  pending: t('Its checks are still running.'),
  skipped: t('It has no checks.'),
};

function useMethod({ url }: PullRequest) {
  const [method, setMethod] = useState<MergeMethod>();
  const choice = (
    <label className="labelled">
      {t('Method')}
      <select
        className="field"
        value={method ?? ''}
        onChange={({ target }) => setMethod((target.value as MergeMethod) || undefined)}
      >
        <option value="">{t('The usual one for this project')}</option>
        <option value="merge">{t('Merge commit')}</option>
        <option value="squash">{t('Squash')}</option>
        {!url.includes('/merge_requests/') && <option value="rebase">{t('Rebase')}</option>}
      </select>
    </label>
  );
  return { method, choice };
}

export function KeepGreenDialog(props: Props) {
  const { threadId, pullRequest } = props;
  const { state, form, preview } = usePreview(props);
  const { method, choice } = useMethod(pullRequest);
  const [bots, setBots] = useState('');
  const [merges, setMerges] = useState(false);
  const run = () =>
    client.call('keepGreen', {
      threadId,
      bots: bots.split(/[\s,]+/).filter(Boolean),
      merge: merges && (method ?? true),
      previewId: state?.previewId,
    });
  return (
    <ShipForm
      {...form}
      step="start of Keep it green" // not translated: it is an id
      title={t('Keep #{number} green', { number: pullRequest.number })}
      verb={t('Turn on')}
      run={run}
    >
      <p>
        {t(
          "A failed check, or a comment by you or by someone with write access, wakes the agent, even with this page closed. Afterturn then commits the agent's fix and pushes it without asking. Your own uncommitted files are left out.",
        )}
      </p>
      {preview}
      <label className="labelled">
        {t('Bots whose comments also wake the agent')}
        <input
          className="field"
          value={bots}
          placeholder={t('None')}
          onChange={({ target }) => setBots(target.value)}
        />
      </label>
      <label className="check">
        <input type="checkbox" checked={merges} onChange={({ target }) => setMerges(target.checked)} />
        {t('Merge it once it is green')}
      </label>
      {merges && choice}
    </ShipForm>
  );
}

/** It keeps the pull request as it was when the dialog opened, so only that commit can be merged. */
export function MergeDialog({ threadId, close, pullRequest }: Props) {
  const { number, title, base = t('its base'), headCommit: commit = '', checks, review } = pullRequest;
  const { method, choice } = useMethod(pullRequest);
  async function run() {
    await client.call('mergePullRequest', { threadId, commit, method });
    toast(t('Merged #{number}.', { number }));
  }
  return (
    <ShipForm
      {...{ threadId, close, run }}
      reload={() => {}}
      step="merge"
      title={t('Merge #{number}', { number })}
      verb={t('Merge')}
    >
      <p className="ship-target">
        {tx('Merge “{title}” at <code>{commit}</code> into <code>{base}</code>.', {
          title: revealed(title),
          commit: commit.slice(0, 10),
          base: revealed(base),
        })}{' '}
        <strong>
          {VERDICTS[verdictOf(checks) ?? 'skipped']}
          {review === 'changes_requested' && ` ${t('A reviewer has asked for changes.')}`}
        </strong>
      </p>
      {choice}
    </ShipForm>
  );
}
