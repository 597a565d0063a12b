// These are the push and pull request dialogs. The daemon pushes only the commits and remote that they showed.

import { useState } from 'react';
import type { BranchState } from '../../protocol/git.ts';
import { client } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { DraftButton } from '../questions/DraftButton.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { toast } from '../ui/Toasts.tsx';
import { ShipForm, type StepProps } from './ShipForm.tsx';

interface Props extends StepProps {
  cwd: string;
  machine?: string;
}

export function usePreview({ threadId, close, cwd, machine }: Props) {
  const [round, setRound] = useState(0);
  const { value: state, error, loading } = useAsync(() => client.call('getRepository', { cwd, machine }), [round]);
  const form = { threadId, close, disabled: loading || !state, reload: () => setRound(round + 1) };
  return { state, form, preview: state ? <Commits state={state} /> : <p className="muted">{error}</p> };
}

function Commits({
  state: { branch = t('no branch'), remote = t('no remote'), url, unpushed, commits },
}: {
  state: BranchState;
}) {
  const target = {
    branch: revealed(branch),
    remote: revealed(remote),
    url: url ? <span className="muted"> ({revealed(url)})</span> : '',
  };
  return (
    <>
      {' '}
      <p className="ship-target">
        {unpushed > 0
          ? tx(
              'Push {unpushed, plural, one {# commit} other {# commits}} of <code>{branch}</code> to <code>{remote}</code>{url}.',
              { unpushed, ...target },
            )
          : tx('Push <code>{branch}</code> to <code>{remote}</code>{url}.', target)}
      </p>
      {commits.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
        <ul className="bare-list ship-files" aria-label={t('Commits')} tabIndex={0}>
          {commits.map(({ id, subject }) => (
            <li key={id} className="truncate">
              <span className="mono muted">{id.slice(0, 8)}</span> {revealed(subject)}
            </li>
          ))}
          {unpushed > commits.length && (
            <li className="muted">
              {t('and {count, plural, one {# earlier one} other {# earlier ones}}', {
                count: unpushed - commits.length,
              })}
            </li>
          )}
        </ul>
      )}
    </>
  );
}

export function PushDialog(props: Props) {
  const { state, form, preview } = usePreview(props);
  async function run() {
    const { branch, remote } = await client.call('push', { threadId: props.threadId, previewId: state?.previewId });
    toast(t('Pushed {branch} to {remote}.', { branch, remote }));
  }
  return (
    <ShipForm
      {...form}
      step="push"
      title={t('Push')}
      verb={state?.remote ? t('Push to {remote}', { remote: state.remote }) : t('Push')}
      run={run}
    >
      {preview}
    </ShipForm>
  );
}

export function PullRequestDialog(props: Props & { title: string }) {
  const { threadId } = props;
  const { state, form, preview } = usePreview(props);
  const uncommitted = useAsync(() => client.call('getDiff', { threadId, counts: false }), []).value?.files.length;
  const key = `pull-request.${threadId}`;
  const [typed, setTyped] = useFormDraft(key, { title: props.title, body: '', base: '', draft: false });
  const field = (name: 'title' | 'body' | 'base') => ({
    className: 'field',
    value: typed[name],
    onChange: ({ target }: { target: { value: string } }) => setTyped({ ...typed, [name]: target.value }),
  });
  async function run() {
    const [title, body, base] = [typed.title, typed.body, typed.base].map((text) => text.trim() || undefined);
    const { previewId } = state ?? {};
    await client.call('createPullRequest', { threadId, title, body, base, draft: typed.draft, previewId });
    clearFormDraft(key);
  }
  return (
    <ShipForm
      {...form}
      step="pull request" // not translated: it is an id
      title={t('Open a pull request')}
      verb={t('Push and open')}
      run={run}
    >
      {preview}
      {!!uncommitted && (
        <p className="soft">
          {t('That leaves out {uncommitted, plural, one {# uncommitted file} other {# uncommitted files}}.', {
            uncommitted,
          })}
        </p>
      )}
      <label className="labelled">
        {t('Title')}
        <input {...field('title')} maxLength={256} required data-autofocus />
      </label>
      <label className="labelled">
        {t('Description')}
        <textarea {...field('body')} rows={6} />
      </label>
      <DraftButton
        threadId={threadId}
        wanted={{ kind: 'pull_request', base: typed.base.trim() || undefined }}
        isTyped={typed.body.trim() !== '' || !['', props.title].includes(typed.title)}
        fill={(drafted) => setTyped({ ...typed, ...drafted })}
      />
      <label className="labelled">
        {t('Merge into')}
        <input {...field('base')} placeholder={t('The branch it started from, or the default branch')} />
      </label>
      <label className="check">
        <input
          type="checkbox"
          checked={typed.draft}
          onChange={({ target }) => setTyped({ ...typed, draft: target.checked })}
        />
        {t('Draft')}
      </label>
    </ShipForm>
  );
}
