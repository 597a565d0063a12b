import './file-card.css';
import { ChevronRight, PencilLine, Square, SquareCheck, Undo2, UnfoldVertical } from 'lucide-react';
import { useState } from 'react';
import type { ChangedFile, Conflict, Patch } from '../../protocol/git.ts';
import { SUBMODULE } from '../../protocol/git-objects.ts';
import type { Input } from '../../protocol/inputs.ts';
import { pictureTypeOf } from '../../protocol/pictures.ts';
import { DiffLines } from '../code/DiffLines.tsx';
import { DiffStat } from '../code/Diffs.tsx';
import { client } from '../connection/daemon.ts';
import { firstChangedLine, OpenFileButton } from '../files/entries.tsx';
import { t } from '../language/text.ts';
import type { Reviewed } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { BoundedCache } from '../ui/cache.ts';
import { revealed } from '../ui/format.ts';
import { useAsync } from '../ui/hooks.ts';
import { blobOf, useBlobUrl } from '../ui/pictures.tsx';
import { attempt } from '../ui/Toasts.tsx';
import { CommentedLines } from './CommentedLines.tsx';
import { discard } from './discard.ts';

export interface Viewing {
  threadId: string;
  isSplit: boolean;
  takesComments?: boolean;
  ignoreWhitespace?: boolean;
  /** The diff that is shown. With it, changes can be discarded and marked as viewed. */
  of?: Reviewed;
  /** The worktree is removed, so there are no files to open or change. */
  isRemoved?: boolean;
}

export const CHANGES = {
  add: { letter: 'A', word: t('New'), tone: 'good' },
  delete: { letter: 'D', word: t('Deleted'), tone: 'bad' },
  rename: { letter: 'R', word: t('Renamed'), tone: 'running' },
  edit: { letter: 'M', word: '', tone: 'waiting' },
};

const WHOLE_FILE = 1_000_000;
/** A file version never changes, so patches are cached. A file that is scrolled back to then renders at once. */
const patches = new BoundedCache<Patch>(200);

function usePatch(
  threadId: string,
  file: ChangedFile,
  options: Pick<Input<'getPatch'>, 'context' | 'ignoreWhitespace'>,
  isWanted: boolean,
) {
  const { before, after } = file;
  const key = `${before?.id} ${after?.id} ${JSON.stringify(options)}`;
  const { value, error } = useAsync(() => {
    if (!isWanted || patches.has(key)) return undefined;
    return client.call('getPatch', { threadId, before: before?.id, after: after?.id, ...options }).then((patch) => {
      patches.set(key, patch);
      return { key, patch };
    });
    // Each refresh creates a new `file` object, which retries a failed load.
  }, [key, isWanted, file]);
  return { patch: patches.get(key) ?? (value?.key === key ? value.patch : undefined), error };
}

interface Props extends Viewing {
  file: ChangedFile;
  isFolded: boolean;
  conflict?: Conflict['kind'];
  onFold(): void;
  onViewed(viewed: boolean): void;
}

export function FileCard(props: Props) {
  const { threadId, isSplit, takesComments, ignoreWhitespace, of, file, conflict, isFolded, onFold, onViewed } = props;
  const { path, oldPath, change, before, after, added, byAgent } = file;
  const [isWhole, setIsWhole] = useState(false);
  const isSubmodule = [before?.mode, after?.mode].includes(SUBMODULE);
  const { patch, error } = usePatch(
    threadId,
    file,
    { context: isWhole ? WHOLE_FILE : undefined, ignoreWhitespace },
    !isFolded && !isSubmodule,
  );
  const { word, tone } = CHANGES[change];
  const mediaType = pictureTypeOf(path);

  const hasFile = !isSubmodule && !props.isRemoved;
  const source = hasFile && conflict !== 'unmerged' ? of : undefined;
  const hunkControls = (hunk: string, line: number) =>
    source && (
      <Button
        look="quiet"
        className="small"
        icon={Undo2}
        aria-label={t('Discard hunk at line {line}', { line })}
        onClick={() => attempt(discard(threadId, source, file, { hunk, ignoreWhitespace }))}
      >
        {t('Discard hunk')}
      </Button>
    );

  function body() {
    if (isSubmodule)
      return (
        <p>
          {t('Submodule: {before} → {after}', {
            before: before?.id.slice(0, 10) ?? t('none'),
            after: after?.id.slice(0, 10) ?? t('none'),
          })}
        </p>
      );
    if (!patch) return <p className={error ? undefined : 'lines-to-come'}>{error}</p>;
    if (patch.omitted === 'too_large') return <p>{t('Too large to show.')}</p>;
    if (patch.omitted && mediaType) {
      return (
        <div className="pictures">
          {before && (
            <Picture
              label={t('Before')}
              alt={t('Before the change')}
              id={before.id}
              threadId={threadId}
              mediaType={mediaType}
            />
          )}
          {after && (
            <Picture
              label={t('After')}
              alt={t('After the change')}
              id={after.id}
              threadId={threadId}
              mediaType={mediaType}
            />
          )}
        </div>
      );
    }
    const sizes = [patch.beforeBytes, patch.afterBytes].flatMap((bytes) =>
      bytes === undefined ? [] : t('{bytes, plural, one {# byte} other {# bytes}}', { bytes }),
    );
    if (patch.omitted) return <p>{t('Binary file, {sizes}', { sizes: sizes.join(' → ') })}</p>;
    if (!patch.patch && before && after && before.id !== after.id) return <p>{t('Only whitespace changed.')}</p>;
    if (!patch.patch) return <p>{before && after ? t('The content is the same.') : t('An empty file.')}</p>;
    const isEdit = !!before && !!after;
    // The whole file is one large hunk, and so is a new or deleted file.
    const aboveHunk = source && isEdit && !isWhole ? hunkControls : undefined;
    const lines = { patch: patch.patch, isSplit: isSplit && isEdit, hasConflicts: !!conflict, aboveHunk };
    return takesComments ? <CommentedLines {...{ threadId, file }} {...lines} /> : <DiffLines path={path} {...lines} />;
  }

  return (
    <article className="file-card" aria-label={revealed(path)}>
      <header>
        <button type="button" className="grow" aria-expanded={!isFolded} onClick={onFold}>
          <ChevronRight className="chevron" />
          <span className="mono">
            {oldPath && <span className="muted">{revealed(oldPath)} → </span>}
            {revealed(path)}
          </span>
        </button>
        {byAgent && (
          <PencilLine role="img" aria-label={t('Written by an edit tool')}>
            <title>{t('Written by an edit tool')}</title>
          </PencilLine>
        )}
        {before && after && before.mode !== after.mode && (
          <span className="badge">
            {before.mode} → {after.mode}
          </span>
        )}
        {conflict && <span className="badge tone-bad">{t('Conflict')}</span>}
        {word && <span className={`badge tone-${tone}`}>{word}</span>}
        {!!(added || file.removed) && <DiffStat diffs={[file]} />}
        <span className="file-actions">
          {before && after && (patch?.patch || isWhole) && (
            <IconButton
              className="small"
              icon={UnfoldVertical}
              label={t('Whole file')}
              aria-pressed={isWhole}
              onClick={() => setIsWhole(!isWhole)}
            />
          )}
          {of && after && hasFile && <OpenFileButton path={path} line={firstChangedLine(patch?.patch)} />}
          {source && (
            <IconButton
              className="small"
              icon={Undo2}
              label={t("Discard this file's change")}
              onClick={() => attempt(discard(threadId, source, file))}
            />
          )}
          {of && (
            <IconButton
              className="small"
              icon={file.viewed ? SquareCheck : Square}
              label={t('Viewed')}
              aria-pressed={!!file.viewed}
              onClick={() => onViewed(!file.viewed)}
            />
          )}
        </span>
      </header>
      {!isFolded && body()}
    </article>
  );
}

function Picture({
  label,
  alt,
  id,
  threadId,
  mediaType,
}: Record<'label' | 'alt' | 'id' | 'threadId' | 'mediaType', string>) {
  const { value, error } = useAsync(
    async () => blobOf(await client.call('getBlob', { threadId, blobId: id }), mediaType),
    [id],
  );
  const url = useBlobUrl(value);
  return (
    <figure>
      <figcaption>{error ?? label}</figcaption>
      {url && <img src={url} alt={alt} />}
    </figure>
  );
}
