import { X } from 'lucide-react';
import { useLayoutEffect, useRef } from 'react';
import { isComposing } from '../commands/keys.ts';
import { OpenFileButton } from '../files/entries.tsx';
import { t } from '../language/text.ts';
import { IconButton } from '../ui/Button.tsx';
import { revealed } from '../ui/format.ts';
import { type Comment, isSamePlace, type Place, setComment } from './comments.ts';

/** The comment whose box takes the focus if it mounts now: a new comment, or one that moved while being edited. */
let wanted: { place: Place; caret?: number } | undefined;

export function focusComment(place: Place, caret?: number): void {
  wanted = { place, caret };
  // Clear it at once, or the box would take the focus later, when it is scrolled back into view.
  setTimeout(() => {
    wanted = undefined;
  });
}

interface Props {
  threadId: string;
  comment: Comment;
}

export function CommentBox({ threadId, comment }: Props) {
  const ref = useRef<HTMLTextAreaElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a box is about one place for all its life
  useLayoutEffect(() => {
    const box = ref.current as HTMLTextAreaElement;
    if (wanted && isSamePlace(wanted.place, comment)) {
      box.focus();
      box.setSelectionRange(wanted.caret ?? 0, wanted.caret ?? 0);
    }
    return () => {
      if (document.activeElement === box) focusComment(comment, box.selectionEnd);
    };
  }, []);
  return (
    <div className="line-comment">
      <textarea
        ref={ref}
        className="field"
        aria-label={t('Your comment on line {line}', { line: comment.line })}
        placeholder={t('Tell the agent what to change')}
        value={comment.text}
        onChange={({ target }) => setComment(threadId, comment, target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Escape' || isComposing(event.nativeEvent)) return;
          // Escape leaves the comment box. It must not also close the pane.
          event.preventDefault();
          event.stopPropagation();
          event.currentTarget.closest<HTMLElement>('[tabindex]')?.focus();
          if (!comment.text.trim()) setComment(threadId, comment);
        }}
      />
      {!comment.removed && <OpenFileButton path={comment.path} line={comment.line} />}
      <IconButton
        className="small"
        icon={X}
        label={t('Delete comment')}
        onClick={() => setComment(threadId, comment)}
      />
    </div>
  );
}

/** Shows comments whose line is not in the visible diff, each under a quote of that line. */
export function QuotedComments({ threadId, comments }: { threadId: string; comments: Comment[] }) {
  return comments.map((comment) => (
    <div key={`${comment.path} ${comment.version} ${comment.line}`} className="quoted-comment">
      <p className="mono truncate">
        <span className="muted">{`${revealed(comment.path)}:${comment.line}`}</span> {revealed(comment.code ?? '')}
      </p>
      <CommentBox {...{ threadId, comment }} />
    </div>
  ));
}
