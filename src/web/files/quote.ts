import { fullPath } from '../../client/editors.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { quoteInComposer } from '../composer/quote.ts';
import { t } from '../language/text.ts';
import { useOpenThread, useThread } from '../thread/context.ts';
import { focusComposer, useIsPaneBeside } from '../thread/sides.ts';
import { relativeTo } from '../ui/format.ts';
import { toast } from '../ui/Toasts.tsx';
import type { OpenFile } from './open-file.ts';

/** Returns a function that adds the selected lines, or the cursor's line, to the composer. */
export function useQuote(file: OpenFile): () => void {
  const { threadId, pane } = useOpenThread();
  const cwd = useThread((thread) => thread.cwd);
  const isBeside = useIsPaneBeside();
  return () => {
    const { editor, info, isUnsaved } = file.getState();
    if (!editor) return;
    const { from, to } = editor.selection.main;
    // A selection of whole lines ends at the start of the next one.
    const [first, last] = [editor.doc.lineAt(from), editor.doc.lineAt(Math.max(from, to - 1))];
    if (last.to - first.from > LIMITS.messageChars)
      return toast(t('That is too much for a message. Select fewer lines.'));
    const path = info ? relativeTo(cwd, fullPath(info)) : file.path;
    const lines = first.number === last.number ? first.number : `${first.number}-${last.number}`;
    const place = `${path}:${lines}`;
    const heading = isUnsaved ? t('{place} (with edits that are not saved)', { place }) : place;
    quoteInComposer(threadId, heading, editor.sliceDoc(first.from, last.to));
    if (isBeside) focusComposer(threadId);
    else pane.set(undefined);
  };
}
