import { EditorSelection, type EditorState } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { ArrowLeft, Code, Eye, Lock, TextQuote, TriangleAlert } from 'lucide-react';
import { type KeyboardEvent, useEffect, useMemo, useRef, useState } from 'react';
import { pictureTypeOf } from '../../protocol/pictures.ts';
import { isPressed, KEYS } from '../commands/keys.ts';
import { useCommands } from '../commands/registry.ts';
import { fromDaemon } from '../language/daemon-text.ts';
import { t } from '../language/text.ts';
import { type Pane, useOpenThread } from '../thread/context.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { revealed } from '../ui/format.ts';
import { isTouchScreen } from '../ui/hooks.ts';
import { Problem } from '../ui/marks.tsx';
import { useStore } from '../ui/store.ts';
import { attempt } from '../ui/Toasts.tsx';
import { FileMenu } from './FileMenu.tsx';
import { type OpenFile, openFile } from './open-file.ts';
import { useQuote } from './quote.ts';
import { isRendered, PictureFile, Rendered } from './Rendered.tsx';
import { usePolling } from './usePolling.ts';

const REFRESH_MS = 1500;

type Shown = Extract<Pane, { kind: 'files' }>;

export function FileView({ path, shown }: { path: string; shown: Shown }) {
  const { threadId, pane } = useOpenThread();
  const file = useMemo(() => openFile(threadId, path), [threadId, path]);
  const { info, editor, error, isUnsaved, isSaving, theirs } = useStore(file);
  const [chosen, setChosen] = useState<{ shown: Shown; isSource: boolean }>();
  const quote = useQuote(file);
  const save = () => attempt(file.save());
  usePolling(() => file.refresh(), REFRESH_MS, file);
  useCommands([isUnsaved && { label: t('Save the file'), keys: KEYS.save, run: save }]);

  const isPicture = !!pictureTypeOf(path);
  const isText = !!editor && !isPicture && info?.readOnly?.cause !== 'binary';
  const canRender = isText && isRendered(path) && !theirs;
  // A file that opens as text stays so after a save.
  if (editor && chosen?.shown !== shown) setChosen({ shown, isSource: !!shown.line || !!isUnsaved });
  const isSource = isText && (!canRender || !!chosen?.isSource);

  function onKeyDown(event: KeyboardEvent): void {
    // The editor has used this Escape, to close its search for example, so the pane stays open.
    if (event.defaultPrevented) event.stopPropagation();
    // Shortcuts are off while the pane is a dialog, and the browser must not offer to save the page.
    if (!isPressed(event.nativeEvent, KEYS.save)) return;
    event.preventDefault();
    save();
  }

  return (
    <article className="file-view" aria-label={revealed(path)} onKeyDown={onKeyDown}>
      <header>
        <IconButton
          className="to-tree"
          icon={ArrowLeft}
          label={t('All files')}
          onClick={() => pane.set({ kind: 'files' })}
        />
        <h3 className="grow truncate mono" title={revealed(path)}>
          <span dir="ltr">{revealed(path)}</span>
        </h3>
        {canRender && (
          <IconButton
            icon={isSource ? Eye : Code}
            label={isSource ? t('Show the preview') : t('Edit the source')}
            onClick={() => setChosen({ shown, isSource: !isSource })}
          />
        )}
        {isSource && <IconButton icon={TextQuote} label={t('Quote the selected lines')} onClick={quote} />}
        <FileMenu file={file} />
        {isSource && !info?.readOnly && (
          <Button look={isUnsaved ? 'primary' : 'plain'} disabled={!isUnsaved || isSaving} onClick={save}>
            {isSaving ? t('Saving…') : isUnsaved ? t('Save') : t('Saved')}
          </Button>
        )}
      </header>
      {!editor && <Problem text={error} />}
      {editor && !isPicture && <Notes file={file} />}
      {isPicture && info && <PictureFile {...{ path }} stamp={info.stamp} />}
      {isSource && <Editor {...{ file, shown }} />}
      {isText && !isSource && <Rendered {...{ path }} root={info?.root ?? ''} doc={editor.doc} />}
    </article>
  );
}

function Editor({ file, shown }: { file: OpenFile; shown: Shown }) {
  const box = useRef<HTMLDivElement>(null);
  useEffect(() => file.attach(box.current as HTMLElement), [file]);
  useEffect(() => {
    let isCurrent = true;
    function reveal(): void {
      const { view } = file;
      if (!isCurrent || !view) return;
      const range = shown.line ? rangeOf(view.state, shown.line, shown.endLine) : view.state.selection.main;
      view.dispatch({ selection: range, effects: EditorView.scrollIntoView(range.from, { y: 'center' }) });
      if (!isTouchScreen()) view.focus();
    }
    // The pane takes the focus as it opens, so the editor's turn comes after that.
    queueMicrotask(reveal);
    // A file that was open before may be out of date, and the line is counted in the current one.
    const before = file.getState().info;
    if (shown.line) void file.refresh().then(() => file.getState().info !== before && reveal());
    return () => {
      isCurrent = false;
    };
  }, [file, shown]);
  return <div ref={box} className="file-editor" />;
}

function rangeOf({ doc }: EditorState, line: number, endLine?: number) {
  const lineAt = (number: number) => doc.line(Math.max(1, Math.min(Math.trunc(number), doc.lines)));
  const { from } = lineAt(line);
  return endLine && endLine > line ? EditorSelection.range(lineAt(endLine).to, from) : EditorSelection.cursor(from);
}

function Notes({ file }: { file: OpenFile }) {
  const { info, editor, theirs, isDeleted, isUnsaved } = useStore(file);
  // biome-ignore lint/correctness/useExhaustiveDependencies: the answer depends on both texts
  const combine = useMemo(() => file.combining(), [file, theirs, editor?.doc]);
  if (!isDeleted && !theirs)
    return (
      info?.readOnly && (
        <div className="callout" role="status">
          <Lock />
          <p>{t('Read-only. {reason}', { reason: fromDaemon(info.readOnly.message) })}</p>
        </div>
      )
    );
  return (
    <div className="callout tone-waiting" role="alert">
      <TriangleAlert />
      {isDeleted ? (
        <p>{t('This file has been deleted or moved.')}</p>
      ) : (
        <p>{t('This file changed on disk while you edited it. Its lines are shown in red, and yours in green.')}</p>
      )}
      <div className="file-choices">
        {!isDeleted && combine && (
          <Button look="primary" onClick={combine}>
            {t('Keep both changes')}
          </Button>
        )}
        {!info?.readOnly && (
          <Button onClick={() => attempt(file.save(isDeleted ? null : theirs?.version))}>
            {isDeleted ? t('Create it again') : t('Overwrite with mine')}
          </Button>
        )}
        {(isUnsaved || theirs) && <Button onClick={() => file.discard()}>{t('Discard mine')}</Button>}
      </div>
    </div>
  );
}
