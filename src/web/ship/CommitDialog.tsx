import { useState } from 'react';
import type { FileList } from '../../protocol/git.ts';
import { client } from '../connection/daemon.ts';
import { t, tx } from '../language/text.ts';
import { DraftButton, wholeText } from '../questions/DraftButton.tsx';
import { CHANGES } from '../review/FileCard.tsx';
import { Button } from '../ui/Button.tsx';
import { clearFormDraft, useFormDraft } from '../ui/form-drafts.ts';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { toast } from '../ui/Toasts.tsx';
import { ShipForm, type StepProps } from './ShipForm.tsx';

interface Row {
  path: string;
  oldPath?: string;
  word: string;
  isLarge?: boolean;
}

interface Draft {
  message: string;
  /** The files that the user has ticked or unticked. */
  ticks: Record<string, boolean>;
}

const NO_DRAFT: Draft = { message: '', ticks: {} };
const ROWS_PER_PAGE = 500;

function rowsOf({ files, skipped, conflicts }: FileList): Row[] {
  const large = new Set(skipped);
  const conflicted = new Set(conflicts?.map(({ path }) => path));
  const oldPaths = new Map(files.map(({ path, oldPath }) => [path, oldPath]));
  return [
    ...skipped.map((path) => ({ path, oldPath: oldPaths.get(path), word: t('Large'), isLarge: true })),
    ...files.flatMap((file) =>
      large.has(file.path)
        ? []
        : { ...file, word: conflicted.has(file.path) ? t('Conflict') : CHANGES[file.change].word },
    ),
  ];
}

/** The file list does not refresh while the dialog is open, and the daemon commits only what that list showed. */
export function CommitDialog({ threadId, close }: StepProps) {
  const [round, setRound] = useState(0);
  const { value, error, loading } = useAsync(() => client.call('getDiff', { threadId, counts: false }), [round]);
  const key = `commit.${threadId}`;
  const [{ message, ticks }, setDraft] = useFormDraft(key, NO_DRAFT);
  const [shown, setShown] = useState(ROWS_PER_PAGE);
  const rows = value ? rowsOf(value) : [];
  // A file that was too large for the review is committed only if the user ticks it.
  const isTicked = ({ path, isLarge }: Row) => (Object.hasOwn(ticks, path) ? !!ticks[path] : !isLarge);
  const chosen = rows.filter(isTicked);
  const { previewId, branch, operation, repositories = [] } = value?.commit ?? {};
  // A merge needs a commit even if it changes no file.
  const isEmptyMerge = operation === 'merge' && !rows.length;

  const some = chosen.flatMap(({ path, oldPath }) => (oldPath ? [oldPath, path] : path));
  const paths = chosen.length < rows.length ? some : undefined;
  // A long list is not searched for markers, so the daemon's refusal can be the first sign of them.
  const [wasRefused, setWasRefused] = useState(false);
  const hasMarkers =
    wasRefused || value?.conflicts?.some(({ path, kind }) => kind === 'markers' && some.includes(path));
  /** The consent holds only for the list that was shown when it was given. */
  const [consentedTo, setConsentedTo] = useState<string>();
  const conflictMarkers = hasMarkers && consentedTo === previewId;

  async function run() {
    const { commit } = await client
      .call('commit', { threadId, message: message.trim(), paths, previewId, conflictMarkers })
      .catch((error) => {
        if (error.fields?.includes('conflictMarkers')) setWasRefused(true);
        throw error;
      });
    clearFormDraft(key);
    toast(t('Committed {commit}.', { commit: commit.slice(0, 8) }));
  }
  return (
    <ShipForm
      {...{ threadId, close, run }}
      step="commit"
      title={t('Commit')}
      verb={t('Commit {count, plural, one {# file} other {# files}}', { count: chosen.length })}
      disabled={loading || !(chosen.length || isEmptyMerge)}
      reload={() => setRound(round + 1)}
    >
      <textarea
        className="field"
        aria-label={t('Commit message')}
        placeholder={t('Commit message')}
        rows={4}
        required
        value={message}
        onChange={({ target }) => setDraft({ message: target.value, ticks })}
        data-autofocus
      />
      <DraftButton
        threadId={threadId}
        wanted={{ kind: 'commit', paths }}
        disabled={!(chosen.length || isEmptyMerge)}
        isTyped={message.trim() !== ''}
        fill={(drafted) => setDraft({ message: wholeText(drafted), ticks })}
      />
      {error && <p className="muted">{error}</p>}
      {value && (
        <p className="muted">
          {!rows.length && !isEmptyMerge
            ? t('There is nothing to commit.')
            : branch
              ? tx('On <code>{branch}</code>.', { branch: revealed(branch) })
              : t('No branch is checked out.')}
          {operation && ` ${t('A {operation} is in progress, and this commit becomes part of it.', { operation })}`}
          {repositories.length > 0 &&
            ` ${t('Other repositories are left out: {names}', { names: revealed(repositories.join(', ')) })}`}
        </p>
      )}
      <div className="ship-files">
        {rows.slice(0, shown).map((row) => (
          <label key={row.path} className="check mono">
            <input
              type="checkbox"
              checked={isTicked(row)}
              onChange={({ target }) => setDraft({ message, ticks: { ...ticks, [row.path]: target.checked } })}
            />
            {revealed(row.oldPath ? `${row.oldPath} → ${row.path}` : row.path)}
            {row.word && <span className="badge">{row.word}</span>}
          </label>
        ))}
        {rows.length > shown && (
          <Button look="quiet" className="small" onClick={() => setShown(shown + ROWS_PER_PAGE)}>
            {t('{count, plural, one {# more file} other {# more files}}', { count: rows.length - shown })}
          </Button>
        )}
      </div>
      {hasMarkers && (
        <label className="check">
          <input
            type="checkbox"
            checked={!!conflictMarkers}
            onChange={({ target }) => setConsentedTo(target.checked ? previewId : undefined)}
          />
          {t('Commit the conflict markers too')}
        </label>
      )}
    </ShipForm>
  );
}
