// One file's changed lines, unified or split, with the comments on them.
import { UnfoldVertical, X } from 'lucide-react';
import { Fragment, useMemo, useState } from 'react';
import { type PatchLine, parsePatch } from '../../client/review.ts';
import type { ChangedFile } from '../../protocol/git.ts';
import { Coloured, useHighlighted } from '../code/highlight.tsx';
import { Button, IconButton } from '../ui/Button.tsx';
import { baseName, plural, revealed } from '../ui/format.ts';
import { useStore } from '../ui/store.ts';
import { type Comment, commentsOf, isSamePlace, setComment } from './comments.ts';
import type { Viewing } from './FileCard.tsx';

const LINES_PER_STEP = 500;
const LINE_CHARS = 5000;

/** Rows of indexes into `lines`, left and right. Removed lines stand beside the added ones that follow them. */
function sideBySide(lines: PatchLine[]): (number | undefined)[][] {
  const rows: (number | undefined)[][] = [];
  let unpaired = 0;
  for (const [index, { kind }] of lines.entries()) {
    const open = kind === 'added' && unpaired > 0 ? rows.at(-unpaired) : undefined;
    if (open) open[1] = index;
    else rows.push([kind === 'added' ? undefined : index, kind === 'removed' ? undefined : index]);
    unpaired = open ? unpaired - 1 : kind === 'removed' ? unpaired + 1 : 0;
  }
  return rows;
}

export function Lines({
  file,
  patch,
  threadId,
  isSplit,
  takesComments,
}: Viewing & { file: ChangedFile; patch: string }) {
  const all = useMemo(() => parsePatch(revealed(patch)), [patch]);
  const [count, setCount] = useState(LINES_PER_STEP);
  const lines = useMemo(() => all.slice(0, count), [all, count]);
  const language = baseName(file.path).split('.').at(-1)?.toLowerCase() ?? '';
  const coloured = useHighlighted(
    lines
      .slice(0, LINES_PER_STEP)
      .map(({ text }) => text.slice(0, LINE_CHARS))
      .join('\n'),
    language,
  );
  const comments = useStore(commentsOf(threadId));
  const [fresh, setFresh] = useState<number>();
  const splits = isSplit && !!file.before && !!file.after;
  const rows = useMemo(() => (splits ? sideBySide(lines) : lines.map((_, index) => [index])), [lines, splits]);

  function placeOf({ before = 0, after, text }: PatchLine): Omit<Comment, 'text'> {
    const version = (after ? file.after : file.before)?.id ?? '';
    return { path: file.path, version, line: after ?? before, removed: !after, code: text };
  }
  const commentAt = (index: number | undefined) => {
    const line = takesComments && comments.length ? lines[index ?? -1] : undefined;
    return line && comments.find((comment) => isSamePlace(comment, placeOf(line)));
  };

  function cell(index: number | undefined, side: number) {
    const line = lines[index ?? -1];
    if (!line || line.kind === 'gap') return <div key={side} className={`review-line ${line ? 'gap' : 'absent'}`} />;
    const Tag = line.kind === 'added' ? 'ins' : line.kind === 'removed' ? 'del' : 'span';
    const place = placeOf(line);
    const tokens = line.text.length > LINE_CHARS ? undefined : coloured[index ?? -1];
    const begin = () => {
      setFresh(index);
      if (!commentAt(index)) setComment(threadId, place, '');
    };
    return (
      <div key={side} className={`review-line ${line.kind}`}>
        <button
          type="button"
          disabled={!takesComments}
          aria-label={`Comment on ${place.removed ? 'removed ' : ''}line ${place.line}`}
          data-number={splits && side === 0 ? line.before : place.line}
          onClick={begin}
        />
        <Tag data-unended={line.unended}>{tokens ? <Coloured line={tokens} /> : line.text}</Tag>
      </div>
    );
  }

  return (
    <div className={`code review-lines ${splits ? 'split' : ''}`}>
      {rows.map((row) => (
        <Fragment key={row.join()}>
          {row.map(cell)}
          {[...new Set(row)].map((index) => {
            const comment = commentAt(index);
            return comment && <CommentBox key={index} {...{ threadId, comment }} isFresh={fresh === index} />;
          })}
        </Fragment>
      ))}
      {all.length > count && (
        <span className="clip-gap">
          <Button className="small" icon={UnfoldVertical} onClick={() => setCount(count * 4)}>
            Show more ({plural(all.length - count, 'line')} left)
          </Button>
        </span>
      )}
    </div>
  );
}

function CommentBox({ threadId, comment, isFresh }: { threadId: string; comment: Comment; isFresh: boolean }) {
  return (
    <div className="line-comment">
      <textarea
        className="field"
        aria-label={`Your comment on line ${comment.line}`}
        placeholder="Tell the agent what to change"
        // biome-ignore lint/a11y/noAutofocus: the user has just asked to write here
        autoFocus={isFresh}
        value={comment.text}
        onChange={({ target }) => setComment(threadId, comment, target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Escape') return;
          // It leaves the comment, not the pane.
          event.preventDefault();
          event.stopPropagation();
          event.currentTarget.closest<HTMLElement>('[tabindex]')?.focus();
          if (!comment.text.trim()) setComment(threadId, comment);
        }}
      />
      <IconButton className="small" icon={X} label="Delete comment" onClick={() => setComment(threadId, comment)} />
    </div>
  );
}
