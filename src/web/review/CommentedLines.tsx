import { type ComponentProps, useMemo } from 'react';
import { type PatchLine, parsePatch, QUOTED_CHARS } from '../../client/review.ts';
import type { ChangedFile } from '../../protocol/git.ts';
import { firstChars } from '../../protocol/text.ts';
import { type Commenting, DiffLines } from '../code/DiffLines.tsx';
import { useStore } from '../ui/store.ts';
import { CommentBox, focusComment, QuotedComments } from './CommentBox.tsx';
import { commentsOf, isOn, isSamePlace, type Place, setComment } from './comments.ts';

interface Props extends Pick<ComponentProps<typeof DiffLines>, 'hasConflicts' | 'aboveHunk'> {
  threadId: string;
  file: ChangedFile;
  patch: string;
  isSplit: boolean;
}

function placeOf(file: ChangedFile, { before = 0, after, text }: PatchLine): Place {
  const version = (after ? file.after : file.before)?.id ?? '';
  return {
    path: file.path,
    version,
    line: after ?? before,
    removed: !after,
    code: firstChars(text.trim(), QUOTED_CHARS),
  };
}

export function CommentedLines({ threadId, file, patch, ...shown }: Props) {
  const comments = useStore(commentsOf(threadId));
  const commenting = useMemo<Commenting>(() => {
    const commentOn = (line: PatchLine) => comments.find((comment) => isSamePlace(comment, placeOf(file, line)));
    return {
      begin(line) {
        if (commentOn(line)) return;
        focusComment(placeOf(file, line));
        setComment(threadId, placeOf(file, line), '');
      },
      under(line) {
        const comment = commentOn(line);
        return comment && <CommentBox {...{ threadId, comment }} />;
      },
    };
  }, [threadId, file, comments]);
  const own = comments.filter((comment) => isOn(comment, file));
  const hasComments = own.length > 0;
  const lines = useMemo(() => (hasComments ? parsePatch(patch) : []), [patch, hasComments]);
  // These comments are on lines outside this patch. They were written in the whole-file view or in another diff.
  const offPatch = own.filter(
    ({ line, removed }) => !lines.some(({ before, after }) => (removed ? !after && before : after) === line),
  );
  return (
    <>
      <DiffLines path={file.path} {...{ patch, commenting }} {...shown} />
      <QuotedComments threadId={threadId} comments={offPatch} />
    </>
  );
}
